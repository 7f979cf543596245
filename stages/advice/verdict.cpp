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

StepTime sum_of(const std::vector<StepTime>& steps) {
  StepTime sum;
  for (const StepTime& step : steps) {
    for (const auto time : {&StepTime::span, &StepTime::computing, &StepTime::communication,
                            &StepTime::overlapped, &StepTime::free})
      sum.*time = saturating_add(sum.*time, step.*time);
  }
  return sum;
}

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
  if (evidence.filter.options().has_window()) subject.emplace_back("within the window");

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

// ": nearly all of it waiting for rank 5; transfers took 4.1 ms"
std::string communication_cause(const DeviceWork& work) {
  std::map<std::pair<std::string_view, std::int32_t>, Nanos> waits;  // by group and peer
  std::set<NameId> groups;
  Nanos duration = 0;
  Nanos transfer = 0;
  for (std::uint64_t i = 0; i < work.collectives.size(); ++i) {
    const Collective collective = work.collectives[i];
    if (collective.transfer == Collective::unknown) continue;
    duration += collective.duration;
    transfer += collective.transfer;
    waits[{work.names[collective.group], collective.waited_for}] += collective.wait();
    groups.insert(collective.group);
  }
  if (duration == 0) return {};
  const auto [awaited, wait] =
      *std::ranges::max_element(waits, {}, [](const auto& item) { return item.second; });
  const std::string peer = fmt::format("rank {}{}", awaited.second,
                                       groups.size() > 1 ? fmt::format(" of group {}", awaited.first) : "");
  const bool is_known = awaited.second != Collective::unknown;
  if (is_known && fraction(wait, duration) >= 0.9)
    return fmt::format(": nearly all of it waiting for {}; transfers took {}", peer, duration_text(transfer));
  const bool stands_out = is_known && wait > (duration - transfer) / 2;
  return fmt::format("; collectives spent {} on transfers and {} waiting{}", duration_text(transfer),
                     duration_text(duration - transfer), stands_out ? ", mostly for " + peer : "");
}

VerdictLines free_lines(const DeviceWork& work, Nanos free) {
  constexpr std::array<std::string_view, free_cause_names.size()> meanings{
      "not yet issued", "queued", "launched", "with no launch on record"};
  std::array<Nanos, free_cause_names.size()> by_cause{};
  for (const FreeTime& line : work.free_time) by_cause[static_cast<std::size_t>(line.cause)] += line.time;
  std::vector<std::string> causes;
  for (std::size_t cause = 0; cause < by_cause.size(); ++cause) {
    if (by_cause[cause] > 0)
      causes.push_back(fmt::format("{} {}", duration_text(by_cause[cause]), meanings[cause]));
  }
  VerdictLines lines{
      {free, causes.empty() ? "device free" : fmt::format("device free: {}", fmt::join(causes, ", "))}};
  for (const auto& [source, time] : time_by_source(work.free_time)) {
    if (lines.size() <= sources_named && time >= free / 20) lines.push_back({time, source, true});
  }
  return lines;
}

}  // namespace

std::optional<Verdict> device_verdict(const DeviceEvidence& evidence) {
  const DeviceWork& work = *evidence.work;
  if (work.steps.empty() || evidence.filter.options().selects_spans()) return std::nullopt;
  const StepTime sum = sum_of(work.steps);
  // Collectives that the window cuts are listed whole, so their parts would not add up to it.
  const std::string cause = evidence.filter.options().has_window() ? "" : communication_cause(work);
  std::vector<VerdictLines> parts{{{sum.not_overlapped(), "communication that nothing overlaps" + cause}},
                                  free_lines(work, sum.free),
                                  {{sum.computing, "computing"}}};
  std::ranges::stable_sort(parts, std::greater<>(),
                           [](const VerdictLines& lines) { return lines.front().time; });

  Verdict verdict{.headline = headline_of(evidence, sum.span), .covered = {"exposed_communication"}};
  if (work.has_timeline) verdict.covered.emplace_back("device_free");
  for (const VerdictLines& lines : parts) {
    if (lines.front().time > 0) verdict.lines.insert(verdict.lines.end(), lines.begin(), lines.end());
  }
  return verdict;
}

}  // namespace ada
