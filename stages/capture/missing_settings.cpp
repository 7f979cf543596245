#include "stages/capture/missing_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "stages/capture/capture_info.hpp"

namespace ada::capture {
namespace {

std::optional<Finding> missing_columns(const TaskContents& contents, const ProfileFacts& facts) {
  const std::string& level = facts.level;
  const bool is_from_msprof = facts.profiler == profilers::msprof;
  std::vector<std::string_view> missing;
  if (!contents.types) missing.emplace_back("op types (those shown come from kernel names)");
  if (!contents.shapes) missing.emplace_back("shapes");
  if (!contents.pipes) missing.emplace_back("pipe utilisation");
  if (missing.empty()) return std::nullopt;
  const auto count = static_cast<double>(missing.size());
  if (contents.is_from_timeline && !contents.types && level != "Level0") {
    return Finding{"missing_columns",
                   fmt::format("this timeline has no {}; the kernel table of a Level1 capture has them",
                               fmt::join(missing, ", no ")),
                   count};
  }

  // Before March 2026, Level1 gave shapes only together with a metric.
  std::vector<std::string_view> settings;
  const bool has_level = level.empty() ? contents.types && contents.shapes : level != "Level0";
  if (!has_level) settings.emplace_back(is_from_msprof ? "--task-time=l1" : "profiler_level=Level1");
  if (!contents.pipes || settings.empty())
    settings.emplace_back(is_from_msprof ? "--aic-metrics=PipeUtilization" : "aic_metrics=PipeUtilization");
  return Finding{"missing_columns",
                 fmt::format("this {}table has no {}; profile with {}", level.empty() ? "" : level + ' ',
                             fmt::join(missing, ", no "), fmt::join(settings, " and ")),
                 count};
}

void add_timeline_gaps(const TimelineAnalysis& timeline, std::vector<Finding>& findings) {
  const TimelineContents& has = timeline.contents;
  if (timeline.tasks.tasks == 0) {
    findings.push_back({"missing_tasks",
                        "the timeline has no kernel or collective, so it cannot say why a device was free; "
                        "profile with NPU among the activities",
                        1});
    return;
  }
  if (timeline.tasks.launches == 0) {
    findings.push_back(
        {"missing_launches",
         "no task is linked to a launch, as when a graph runs, so the free time has no cause on the host",
         1});
    return;
  }
  const bool lacks_parts = timeline.tasks.collectives.size() > 0 && !has.parts;
  if (!has.runtime || lacks_parts) {
    std::vector<std::string_view> unseen;
    if (!has.runtime) unseen.emplace_back("CANN calls, and so no syncs or compiling");
    if (lacks_parts) unseen.emplace_back("parts of collectives, and so no transfer or wait");
    findings.push_back({"missing_level",
                        fmt::format("the timeline has no {}; profile with profiler_level=Level1",
                                    fmt::join(unseen, ", and no ")),
                        1});
  }
  if (!has.sources) {
    findings.push_back(
        {"missing_stacks",
         has.program
             ? "the timeline has no call stacks, so no source line can be named; profile with with_stack=True"
             : "the timeline has no Python, so no op or source line can be named, and any time in "
               "torch_npu's "
               "queue counts as not yet issued; torch_npu's trace_view.json, with with_stack=True, shows "
               "them",
         1});
  }
}

}  // namespace

std::vector<Finding> missing_settings(const DeviceEvidence& evidence) {
  std::vector<Finding> findings;
  if (evidence.timeline != nullptr) add_timeline_gaps(*evidence.timeline, findings);
  if (evidence.index.groups.empty()) return findings;
  if (auto columns = missing_columns(evidence.index.contents, evidence.facts))
    findings.push_back(std::move(*columns));
  return findings;
}

}  // namespace ada::capture
