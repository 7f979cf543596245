#include "stages/advice/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text/text.hpp"

namespace ada {
namespace {

using VerdictLines = std::vector<Verdict::Line>;  // a line and its details

constexpr std::size_t sources_named = 3;
constexpr Nanos worth_a_detail = 20;  // one part in this many

// "rank 0, step 50: 156 ms on the host, 137 ms on the device"
std::string headline_of(const DeviceEvidence& evidence, Nanos on_device) {
  const std::vector<StepTime>& steps = evidence.work->steps;
  std::map<StepNumber, std::optional<Nanos>> host_times;
  std::set<std::string_view> devices;
  for (const StepTime& step : steps) {
    if (step.step != no_step) host_times[step.step] = step.host;
    devices.insert(step.device);
  }
  std::vector<std::string> subject;
  if (evidence.facts.rank) subject.push_back(fmt::format("rank {}", *evidence.facts.rank));
  if (host_times.size() == 1)
    subject.push_back(fmt::format("step {}", evidence.work->step_index.name_of(host_times.begin()->first)));
  if (host_times.size() > 1)
    subject.push_back(fmt::format("{} in all", counted(std::ssize(host_times), "step")));
  if (evidence.filter.options().has_window() && evidence.index.has_tasks())
    subject.emplace_back("within the window");

  std::string text = subject.empty() ? "" : fmt::format("{}: ", fmt::join(subject, ", "));
  if (!host_times.empty() &&
      std::ranges::all_of(host_times, [](const auto& step) { return step.second.has_value(); })) {
    Nanos on_host = 0;
    for (const auto& [step, time] : host_times) on_host = saturating_add(on_host, *time);
    text += fmt::format("{} on the host, ", duration_text(on_host));
  }
  return text + fmt::format("{} {}", duration_text(on_device),
                            devices.size() > 1 ? fmt::format("summed over {} devices", devices.size())
                                               : "on the device");
}

// A collective's parts name a peer by its place in the group.
std::string peer_text(const DeviceWork& work, std::string_view group, std::int32_t peer,
                      bool has_several_groups) {
  for (const JobFacts::Group& known : work.job.groups) {
    if (known.id == group && peer < std::ssize(known.members))
      return fmt::format("rank {}", known.members[static_cast<std::size_t>(peer)]);
  }
  return has_several_groups ? fmt::format("rank {} of group {}", peer, group)
                            : fmt::format("rank {} of its group", peer);
}

// ": nearly all of it waiting for rank 5; transfers took 4.1 ms"
std::string communication_cause(const DeviceWork& work) {
  std::map<std::pair<std::string_view, std::int32_t>, Nanos> waits;  // by group and peer
  std::set<NameId> groups;
  Nanos all = 0;
  Nanos duration = 0;
  Nanos transfer = 0;
  for (std::uint64_t i = 0; i < work.collectives.size(); ++i) {
    const Collective collective = work.collectives[i];
    all += collective.duration;
    if (collective.transfer == Collective::unknown) continue;
    duration += collective.duration;
    transfer += collective.transfer;
    waits[{work.names[collective.group], collective.waited_for}] += collective.wait();
    groups.insert(collective.group);
  }
  if (duration == 0) return {};
  const auto [awaited, wait] =
      *std::ranges::max_element(waits, {}, [](const auto& item) { return item.second; });
  const bool is_known = awaited.second != Collective::unknown;
  const std::string peer = is_known ? peer_text(work, awaited.first, awaited.second, groups.size() > 1) : "";
  if (is_known && fraction(wait, all) >= 0.9)
    return fmt::format(": nearly all of it waiting for {}; transfers took {}", peer, duration_text(transfer));
  const bool stands_out = is_known && wait > (duration - transfer) / 2 && wait >= duration / worth_a_detail;
  return fmt::format("; {} spent {} on transfers and {} waiting{}",
                     duration < all ? "the collectives whose parts tell" : "collectives",
                     duration_text(transfer), duration_text(duration - transfer),
                     stands_out ? ", mostly for " + peer : "");
}

// By source line or, failing that, by call.
std::vector<std::pair<std::string, Nanos>> where_the_host_was(std::vector<FreeTime> free_time) {
  if (auto sources = time_by_source(free_time); !sources.empty()) return sources;
  for (FreeTime& line : free_time) line.source = line.call.empty() ? "" : "the host is in " + line.call;
  return time_by_source(free_time);
}

VerdictLines free_lines(const DeviceEvidence& evidence, Nanos free) {
  if (evidence.timeline == nullptr) return {{free, "device free"}};
  const Nanos unseen = evidence.timeline->answers.in_unseen_graphs;
  const std::vector<FreeTime> free_time = evidence.timeline->free_time_in_steps();
  VerdictLines lines{{free, 2 * unseen > free ? "with no kernel on record" : "device free"}};
  if (const std::string causes = causes_text(free_time, free); !causes.empty())
    lines.front().text += ": " + causes;
  if (unseen > 0 && unseen >= free / worth_a_detail) {
    const bool is_whole = evidence.filter.keeps_all();
    lines.push_back({unseen,
                     fmt::format("not free: a graph ran{} whose kernels were not recorded",
                                 is_whole ? fmt::format(", for {} in all,",
                                                        duration_text(evidence.timeline->tasks.unseen_graphs))
                                          : ""),
                     true});
  }
  for (const auto& [place, time] : where_the_host_was(free_time)) {
    if (lines.size() <= sources_named && time >= free / worth_a_detail) lines.push_back({time, place, true});
  }
  return lines;
}

// The op type or the kind of collective that takes longest. Its tasks may overlap others.
VerdictLines with_longest_type(Verdict::Line line, const DeviceWork& work, bool of_communication) {
  std::map<std::string_view, Nanos> by_type;
  for (const KernelTotals& kernels : work.kernels) {
    if (kernels.communicates == of_communication)
      by_type[kernels.type] += kernels.durations.total - kernels.outside_steps;
  }
  const auto longest = std::ranges::max_element(by_type, {}, [](const auto& item) { return item.second; });
  if (longest == by_type.end()) return {std::move(line)};
  const std::string_view note = longest->second > line.time ? ", counting what overlaps" : "";
  return {std::move(line),
          {longest->second,
           fmt::format("{}{}{}", longest->first, by_type.size() > 1 ? ", the most of any type" : "", note),
           true}};
}

}  // namespace

std::optional<Verdict> device_verdict(const DeviceEvidence& evidence) {
  const DeviceWork& work = *evidence.work;
  if (work.steps.empty() || evidence.filter.options().selects_spans()) return std::nullopt;
  const TimeOnDevices& whole = evidence.summary.whole;
  if (!evidence.index.has_tasks() && whole.span == 0) return std::nullopt;
  // Collectives that the window cuts are listed whole, so their parts would not add up to it.
  const std::string cause = evidence.filter.options().has_window() ? "" : communication_cause(work);
  VerdictLines communication{{whole.communication, "communication that nothing overlaps" + cause}};
  VerdictLines computing{{whole.computing, "computing"}};
  // The largest share always says where it is.
  if (whole.computing > std::max(whole.free, whole.communication))
    computing = with_longest_type(computing.front(), work, false);
  if (whole.communication >= std::max(whole.free, whole.computing) && cause.empty())
    communication = with_longest_type(communication.front(), work, true);
  std::vector<VerdictLines> shares{communication, free_lines(evidence, whole.free), computing};
  std::ranges::stable_sort(shares, std::greater<>(),
                           [](const VerdictLines& lines) { return lines.front().time; });

  Verdict verdict{.headline = headline_of(evidence, whole.span), .covered = {"exposed_communication"}};
  if (work.has_timeline) verdict.covered.emplace_back("device_free");
  for (const VerdictLines& lines : shares) {
    if (lines.front().time > 0) verdict.lines.insert(verdict.lines.end(), lines.begin(), lines.end());
  }
  return verdict;
}

}  // namespace ada
