#include "stages/breakdown/builder.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/time/median.hpp"
#include "grammars/common/quantities.hpp"
#include "stages/breakdown/stalls.hpp"

namespace ada {
namespace {

using booking::LeftOut;

// The slowest iteration is explained if it is longer than the median by one part in this many.
constexpr Nanos slow_beyond_median = 4;
constexpr std::int64_t fewest_to_call_one_slow = 3;

// A short list takes little memory, as there may be many devices.
std::shared_ptr<SpillArray<Iteration>> list_of(const std::vector<Iteration>& steps, const Budget& budget) {
  const std::size_t memory =
      std::min(budget.bytes_for(Budget::Cache::results), 4 * steps.size() * sizeof(Iteration));
  auto list = std::make_shared<SpillArray<Iteration>>(budget.temp_dir, memory);
  for (const Iteration& step : steps) list->push_back(step);
  return list;
}

}  // namespace

BreakdownBuilder::BreakdownBuilder(const TaskIndex& index, const TaskList& tasks, const DeviceWork& work,
                                   TimelineAnalysis* timeline, bool tells_causes, const Budget& budget)
    : breakdown(std::make_shared<TimeBreakdown>(budget)),
      source_(index, tasks, work),
      timeline_(timeline),
      tells_causes_(tells_causes),
      budget_(budget),
      left_out_(budget, Budget::Cache::results) {}

void BreakdownBuilder::book(const Filter& filter) {
  const structure::Structure* model = source_.work.structure.get();
  breakdown->has_steps = model == nullptr || model->basis == structure::Basis::marks;
  const std::map<int, std::int64_t> counts = source_.tasks.kernels_by_device();
  if (counts.empty()) return;
  breakdown->device = source_.tasks.busiest_device();
  const booking::RunFinder runs(source_);
  for (const auto& [device, count] : counts) book_device(device, filter, runs);
  summarise_kinds();
  explain_slowest(runs);
  if (timeline_ == nullptr) return;
  timeline_->tells_causes = tells_causes_;
  timeline_->scope_at = [this](int device, Nanos time) { return scope_at(device, time); };
  probe_runs();
}

// Those that the filter keeps whole.
std::vector<Iteration> BreakdownBuilder::steps_of(int device, const Filter& filter) const {
  std::vector<Iteration> steps;
  for (const auto& [key, time] : source_.index.steps.device_steps()) {
    if (key.first == device && breakdown->has_steps)
      steps.push_back({.number = key.second, .start = time.from, .duration = time.to - time.from});
  }
  std::ranges::stable_sort(steps, {}, &Iteration::start);
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) steps[i].duration = steps[i + 1].start - steps[i].start;
  std::erase_if(
      steps, [&chosen = filter.options().steps, window = filter.time_window()](const Iteration& step) {
        return (chosen && !chosen->holds(step.number)) || step.start < window.from || step.end() > window.to;
      });
  return steps;
}

void BreakdownBuilder::book_device(int device, const Filter& filter, const booking::RunFinder& runs) {
  const Window by_time = filter.time_window();
  booking::Extent extent{.device = device, .limit = filter.window()};
  if (const std::optional<StepRange>& chosen = filter.options().steps) {
    if (const std::map<int, Window> of_steps = source_.index.steps.time_of(*chosen); !of_steps.empty()) {
      const Window own = of_steps.contains(device) ? of_steps.at(device) : Window{0, 0};
      extent.limit = {by_time.clamp(own.from), by_time.clamp(own.to)};
    }
  }
  // Without a timeline, only the time from the window's first task to its last counts.
  if (timeline_ == nullptr) extent.visible = by_time;

  // Only the busiest device has a model. The others have their steps.
  const bool has_model = source_.work.structure && device == breakdown->device;
  breakdown->iterations[device] =
      has_model ? source_.work.structure->iterations : list_of(steps_of(device, filter), budget_);
  SpillArray<Iteration>& iterations = *breakdown->iterations[device];
  const std::uint64_t first_wait = left_out_.size();
  // A gap may hold the kernels that were lost, or those of a graph that were not recorded.
  const bool finds_stalls = tells_causes_ && (timeline_ == nullptr || timeline_->tasks.unseen_graphs == 0);
  const booking::WaitSearch search =
      finds_stalls ? booking::search_for_stalls(iterations, budget_) : booking::WaitSearch();
  booking::DeviceSums booked = booking::book_device(source_, runs, extent, iterations, search, budget_);
  booking::take_out_stalls(booked, iterations, search, budget_,
                           [&](const booking::Wait& wait, LeftOut reason) {
                             left_out_.push_back({{wait.start, wait.end}, reason});
                             if (reason == LeftOut::stall) add_stall(device, wait);
                           });

  for (const auto& [key, sum] : booked.sums) {
    breakdown->whole.add(part_of(key.slot), sum.time);
    if (key.slot == booking::Slot::exchange) breakdown->whole.add({.exchange = sum.time});
  }
  for (const auto& [id, run] : booked.runs) clues.runs[id].add(run);
  if (booked.window.to > booked.window.from) breakdown->devices.push_back(device);
  devices_.emplace(device, Device{std::move(booked), 0, first_wait, left_out_.size()});
}

void BreakdownBuilder::add_stall(int device, const booking::Wait& wait) {
  Stall stall{.device = device,
              .start = wait.start,
              .duration = wait.end - wait.start,
              .free = wait.free,
              .is_next_new = wait.is_next_new,
              .is_in_first_iteration = wait.iteration == 0};
  if (const SpillArray<Iteration>& iterations = *breakdown->iterations[device];
      wait.iteration < iterations.size()) {
    const Iteration iteration = iterations[wait.iteration];
    if (iteration.start <= wait.start && wait.start < iteration.end()) stall.iteration = iteration.number;
  }
  if (wait.has_next) {
    const TaskWork next = source_.index.work_of(wait.next_signature);
    stall.next_kernel = breakdown->names.intern(next.type);
    stall.next_shapes = breakdown->names.intern(next.input_shapes);
  }
  breakdown->stalls.push_back(stall);
}

void BreakdownBuilder::summarise_kinds() {
  struct OfKind {
    IterationSummary summary;
    SpillArray<Nanos> times;
  };
  std::map<IterationKind, OfKind> kinds;
  for (const Iteration iteration : breakdown->own_iterations().all()) {
    const Nanos time = iteration.usual().total();
    if (!kinds.contains(iteration.kind))
      kinds.emplace(iteration.kind, OfKind{{.kind = iteration.kind, .fastest = time, .slowest = iteration},
                                           {budget_, Budget::Cache::results}});
    auto& [summary, times] = kinds.at(iteration.kind);
    times.push_back(time);
    ++summary.count;
    summary.replayed += iteration.is_replayed ? 1 : 0;
    summary.total = saturating_add(summary.total, time);
    summary.fastest = std::min(summary.fastest, time);
    if (time > summary.slowest.usual().total()) summary.slowest = iteration;
  }
  for (auto& [kind, own] : kinds) {
    const auto all = breakdown->own_iterations().all();
    own.summary.median =
        *std::ranges::find(all, std::pair(kind, median_of(own.times)),
                           [](const Iteration& one) { return std::pair(one.kind, one.usual().total()); });
    breakdown->kinds.push_back(std::move(own.summary));
  }
  std::ranges::stable_sort(breakdown->kinds, std::greater<>(), &IterationSummary::total);
}

// Books that iteration once more, and sets it against the mean of the others.
void BreakdownBuilder::explain_slowest(const booking::RunFinder& runs) {
  if (breakdown->kinds.empty() || !tells_causes_) return;
  const IterationSummary& kind = breakdown->kinds.front();
  const Iteration& slowest = kind.slowest;
  if (kind.count < fewest_to_call_one_slow || slowest.left_out.total() > 0 ||
      slowest.duration - kind.median_time() < kind.median_time() / slow_beyond_median)
    return;
  const booking::DeviceSums& all = devices_.at(breakdown->device).booked;
  SpillArray<Iteration> no_iterations(budget_, Budget::Cache::results);
  const booking::DeviceSums own = booking::book_device(
      source_, runs,
      {.device = breakdown->device,
       .limit = {slowest.start, slowest.end()},
       .first_task = static_cast<std::uint64_t>(source_.tasks.first_from(slowest.start - all.longest_task))},
      no_iterations, {}, budget_);

  std::map<std::pair<TimePart, std::string_view>, std::pair<Nanos, Nanos>> rows;  // its time, and that of all
  const auto row_of = [&](const booking::SumKey& key) -> std::pair<Nanos, Nanos>& {
    const TimePart part = part_of(key.slot);
    return rows[{part, part == TimePart::free ? "" : source_.index.work_of(key.signature).type}];
  };
  for (const auto& [key, sum] : own.sums) row_of(key).first += sum.time;
  for (const auto& [key, sum] : all.sums) {
    if (key.kind == kind.kind && key.left_out == LeftOut::no) row_of(key).second += sum.time;
  }
  for (const auto& [row, times] : rows) {
    const Nanos growth = times.first - ((times.second - times.first) / (kind.count - 1));
    if (growth > (clues.slow_iteration ? clues.slow_iteration->growth : 0))
      clues.slow_iteration = {slowest, row.first, row.second, growth};
  }
}

void BreakdownBuilder::probe_runs() {
  std::vector<std::pair<Nanos, std::uint64_t>> savings;
  for (const auto& [id, run] : clues.runs) savings.emplace_back(run.saving, id);
  std::ranges::sort(savings, std::greater<>());
  savings.resize(std::min(savings.size(), BreakdownClues::most_run_sites));
  for (const auto& [saving, id] : savings) {
    for (const std::uint64_t place : clues.runs[id].example) {
      const DeviceTask task = source_.tasks[place];
      if (task.issue == DeviceTask::not_issued || task.is_replayed) continue;
      timeline_->probes.add(task.issue, [&site = clues.run_sites[id], &catalog = *timeline_->catalog,
                                         task](CallStacks& stacks) {
        const HostActivity activity = stacks.at(task.issuer, task.issue);
        if (activity.op != no_name) site.ops.emplace_back(catalog.ops[activity.op]);
        if (site.source.empty()) site.source = catalog.details[activity.source];
      });
    }
  }
}

std::int32_t BreakdownBuilder::scope_at(int device, Nanos time) {
  IterationKind kind = IterationKind::outside;
  LeftOut left_out = LeftOut::no;
  if (const auto known = devices_.find(device); known != devices_.end()) {
    Device& own = known->second;
    const SpillArray<Iteration>& iterations = *breakdown->iterations[device];
    while (own.iteration < iterations.size() && iterations[own.iteration].end() <= time) ++own.iteration;
    while (own.wait < own.waits_end && left_out_[own.wait].time.to <= time) ++own.wait;
    if (own.iteration < iterations.size() && iterations[own.iteration].start <= time)
      kind = iterations[own.iteration].kind;
    if (own.wait < own.waits_end && left_out_[own.wait].time.from <= time)
      left_out = left_out_[own.wait].reason;
  }
  return booking::scope_of(kind, left_out);
}

// A stall's longest gap tells where the host was, unless most of the stall is no gap.
void BreakdownBuilder::name_stalls() {
  const std::vector<Gap>& gaps = source_.work.longest_gaps;
  for (std::uint64_t i = 0; i < breakdown->stalls.size() && !gaps.empty(); ++i) {
    Stall stall = breakdown->stalls[i];
    const Window time{stall.start, stall.start + stall.duration};
    const auto overlap = [&](const Gap& gap) {
      const bool is_own = gap.largest_part.device == std::to_string(stall.device);
      return is_own ? time.clamp(gap.end) - time.clamp(gap.start) : 0;
    };
    const auto last = std::ranges::lower_bound(gaps, time.to, {}, &Gap::start);
    const auto longest = std::ranges::max_element(gaps.begin(), last, {}, overlap);
    if (longest == last || 2 * overlap(*longest) < stall.free || 2 * stall.free < stall.duration) continue;
    const FreeTime& most = longest->largest_part;
    stall.call = breakdown->names.intern(most.call);
    stall.source =
        breakdown->names.intern(most.cause == FreeCause::queued ? longest->launch_source : most.source);
    breakdown->stalls.set(i, stall);
  }
}

void BreakdownBuilder::add_totals(int usual_device, Ledger& ledger) {
  const std::vector<StepTime>& steps = source_.work.steps;
  // Totals of communication alone do not tell what is overlapped.
  if (std::ranges::all_of(steps, [](const StepTime& step) { return step.computing + step.free == 0; }))
    return;
  std::map<int, std::vector<Iteration>> by_device;
  for (const StepTime& step : steps) {
    const auto device = static_cast<int>(parse_count(step.device).value_or(usual_device));
    const TimeParts time{step.computing, step.not_overlapped(), step.free};
    const IterationKind kind = step.step == no_step ? IterationKind::outside : IterationKind::unknown;
    if (!by_device.contains(device)) breakdown->devices.push_back(device);
    std::vector<Iteration>& own = by_device[device];
    if (step.step != no_step) own.push_back({.number = step.step, .duration = time.total(), .time = time});
    breakdown->whole.add(time);
    const Nanos bubble = std::min(step.bubble, time.communication);
    ledger.add({device, kind, TimePart::computing, category::unsplit, "", {time.computing}});
    ledger.add({device, kind, TimePart::communication, category::bubble, "", {bubble}});
    ledger.add({device, kind, TimePart::communication, category::unsplit, "", {time.communication - bubble}});
    ledger.add({device, kind, TimePart::free, category::unsplit, "", {time.free}});
  }
  for (const auto& [device, own] : by_device) breakdown->iterations[device] = list_of(own, budget_);
  breakdown->device = breakdown->devices.front();
  summarise_kinds();
}

Ledger BreakdownBuilder::make_ledger(std::string_view collective_prefix, int usual_device) {
  Ledger ledger;
  if (source_.tasks.size() == 0) add_totals(usual_device, ledger);
  for (const auto& [number, device] : devices_)
    booking::add_entries(number, device.booked, {source_, timeline_, collective_prefix, tells_causes_},
                         ledger);
  devices_.clear();
  name_stalls();
  return ledger;
}

void BreakdownBuilder::finish(const Ledger& ledger) {
  breakdown->rows = ledger.rows();
  for (BreakdownRow& row : breakdown->rows) {
    // The steps of other devices have no kind.
    if (row.device != breakdown->device && row.kind == IterationKind::unknown)
      row.iterations = static_cast<std::int64_t>(breakdown->iterations.at(row.device)->size());
    if (const IterationSummary* kind =
            row.device == breakdown->device ? breakdown->summary_of(row.kind) : nullptr)
      row.iterations = kind->count;
  }
}

}  // namespace ada
