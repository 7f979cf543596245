#include "stages/capture/job_records.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/model/limits.hpp"
#include "core/time/durations.hpp"
#include "grammars/common/quantities.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/job/rank_work.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture {

JobRecords::JobRecords(DeviceWork& work, bool has_tasks, const FilterOptions& filter, const Budget& budget)
    : work_(work), has_tasks_(has_tasks), filter_(filter), space_(budget.share(2)) {}

bool JobRecords::is_chosen(std::string_view step) const {
  return !filter_.steps || filter_.steps->holds(parse_count(step).value_or(no_step));
}

void JobRecords::add_group(const JobFacts::Group& group) { groups_[group.id] = group; }

void JobRecords::note_group(std::string_view id) {
  if (id.empty() || groups_.contains(id)) return;
  add_group({.id = std::string(id)});
  limits::job_ranks.check(groups_.size());
}

void JobRecords::add_op(std::string_view step, std::string_view name, std::string_view group,
                        communication::OpTime time) {
  if (!is_chosen(step)) return;
  note_group(group);
  Collective op{.start = time.start,
                .duration = time.duration,
                .group = work_.names.intern(group),
                .step = work_.step_index.named(step),
                .transit = time.transit.value_or(Collective::unknown)};
  has_transits_ = has_transits_ || op.transit > 0;
  work_.set_name(op, parse_collective_name(name));
  ops_.add(op);
}

void JobRecords::add_transfer(std::string_view step, std::string_view group,
                              const communication::Transfer& transfer) {
  if (!is_chosen(step) || group.empty()) return;
  note_group(group);
  const auto& [from, to, transport, bytes, time] = transfer;
  JobFacts::Traffic& sum = traffic_[{std::string(group), from, to, transport}];
  sum = {std::string(group),
         from,
         to,
         transport,
         saturating_add(sum.bytes, bytes),
         saturating_add(sum.time, time)};
  limits::job_ranks.check(traffic_.size());
}

void JobRecords::add_step(const VendorStep& step) {
  if (has_tasks_ || !is_chosen(step.step)) return;
  work_.steps.push_back({.device = step.device,
                         .step = work_.step_index.named(step.step),
                         .span = step.computing + step.not_overlapped + step.free,
                         .computing = step.computing,
                         .communication = step.not_overlapped + step.overlapped,
                         .overlapped = step.overlapped,
                         .free = step.free,
                         .bubble = step.bubble});
}

// For an op that the vendor's files do not list: from the name that the timeline gives its group, or else the
// only group of this rank that ends in the digits of the op's name.
NameId JobRecords::guess_group(const Collective& op) {
  const std::string_view digits = group_digits_in(work_.names[op.name_start]);
  const std::string label(work_.names[op.group]);
  const bool is_number = label.find_first_not_of("0123456789") == std::string::npos;
  const std::string id = is_number ? label : communication::group_id(label);
  // A short number only counts the groups of this rank.
  if (id.size() > 9 && last_digits_of(id) == digits) {
    note_group(id);
    return work_.names.intern(id);
  }
  std::vector<std::string_view> candidates;
  for (const auto& [known, group] : groups_) {
    if (last_digits_of(known) == digits) candidates.push_back(known);
  }
  return candidates.size() == 1 ? work_.names.intern(candidates.front()) : op.group;
}

// Two groups of one rank may end in the same digits, so a task is known by its name and its start.
void JobRecords::name_groups() {
  constexpr Nanos tolerance = 2 * microsecond;  // the vendor's starts have passed through a double
  constexpr std::size_t most_nearby = 64;
  std::map<std::pair<NameId, NameId>, NameId> guesses;
  std::deque<Collective> nearby;
  auto listed = ops_.cursor();
  for (std::uint64_t i = 0; i < work_.collectives.size(); ++i) {
    Collective op = work_.collectives[i];
    for (; listed && listed->start - tolerance <= op.start; listed.advance()) {
      nearby.push_back(*listed);
      if (nearby.size() > most_nearby) nearby.pop_front();
    }
    while (!nearby.empty() && nearby.front().start + tolerance < op.start) nearby.pop_front();
    const auto same = std::ranges::find_if(nearby, [&](const Collective& other) {
      return other.name_start == op.name_start && other.serial == op.serial && other.group != no_name;
    });
    const NameId before = op.group;
    if (same != nearby.end()) {
      op.group = same->group;
      if (has_transits_) op.transit = same->transit;
    } else {
      op.group = find_or_add(guesses, {op.name_start, op.group}, [&] { return guess_group(op); });
    }
    if (op.group != before || op.transit != Collective::unknown) work_.collectives.set(i, op);
  }
}

void JobRecords::adopt_ops() {
  struct Extent {
    Nanos start = forever;
    IntervalUnion<> busy;
  };
  std::map<StepNumber, Extent> extents;
  for (auto op = ops_.cursor(); op; op.advance()) {
    work_.collectives.push_back(*op);
    Extent& extent = extents[op->step];
    extent.start = std::min(extent.start, op->start);
    extent.busy.add(op->start, op->start + op->duration);
  }
  if (has_tasks_ || !work_.steps.empty()) return;
  // Without step_trace_time.csv, all that is known of a step is its communication.
  for (const auto& [step, extent] : extents) {
    work_.steps.push_back({.step = step,
                           .start = extent.start,
                           .span = extent.busy.end() - extent.start,
                           .communication = extent.busy.length()});
  }
  std::ranges::stable_sort(work_.steps, {}, &StepTime::start);
}

void JobRecords::finish() {
  ops_.finish();
  if (work_.collectives.size() > 0) {
    name_groups();
  } else if (!has_tasks_ || !filter_.has_window()) {
    adopt_ops();
  }
  for (auto& [id, group] : groups_) work_.job.groups.push_back(std::move(group));
  for (auto& [key, traffic] : traffic_) work_.job.traffic.push_back(std::move(traffic));
}

}  // namespace ada::capture
