#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "stages/advice/evidence.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/producer.hpp"

namespace ada::capture {
namespace {

// msprof has flags where the frameworks have settings.
std::string_view level_setting(const ProfileFacts& facts) {
  return facts.profiler == profilers::msprof ? "--task-time=l1" : "profiler_level=Level1";
}

bool is_past_level0(const ProfileFacts& facts) { return facts.level == "Level1" || facts.level == "Level2"; }

std::optional<Finding> missing_columns(const TaskContents& contents, const ProfileFacts& facts) {
  std::vector<std::string_view> missing;
  if (!contents.types) missing.emplace_back("op types (they are guessed from the names)");
  if (!contents.shapes) missing.emplace_back("shapes");
  if (!contents.pipes) missing.emplace_back("pipe utilisation");
  if (missing.empty()) return std::nullopt;
  const auto count = static_cast<double>(missing.size());
  if (contents.is_from_timeline && !contents.types && facts.level != "Level0") {
    return Finding{"missing_columns",
                   fmt::format("This timeline has no {}. {}", fmt::join(missing, ", no "),
                               is_past_level0(facts) ? "The capture's kernel table has more."
                                                     : "The kernel table of a Level1 capture has them."),
                   count};
  }

  // Before March 2026, Level1 gave shapes only together with a metric.
  std::vector<std::string_view> settings;
  if (facts.level.empty() ? !contents.types || !contents.shapes : !is_past_level0(facts))
    settings.push_back(level_setting(facts));
  if (!contents.pipes)
    settings.emplace_back(facts.profiler == profilers::msprof ? "--aic-metrics=PipeUtilization"
                                                              : "aic_metrics=PipeUtilization");
  return Finding{"missing_columns",
                 fmt::format("This {}table has no {}{}{}.", facts.level.empty() ? "" : facts.level + ' ',
                             fmt::join(missing, ", no "), settings.empty() ? "" : ". Profile with ",
                             fmt::join(settings, " and ")),
                 count};
}

std::optional<Finding> missing_level(const TimelineAnalysis& timeline, const ProfileFacts& facts) {
  const TimelineContents& has = timeline.contents;
  std::vector<std::string_view> unseen;
  if (!has.runtime) unseen.emplace_back("CANN calls (for syncs and compiling)");
  if (timeline.tasks.collectives.size() > 0 && !has.parts)
    unseen.emplace_back("parts of collectives (for transfers and waits)");
  if (unseen.empty()) return std::nullopt;
  return Finding{"missing_level",
                 fmt::format("The timeline has no {}{}{}.", fmt::join(unseen, " and no "),
                             is_past_level0(facts) ? "" : ". Profile with ",
                             is_past_level0(facts) ? "" : level_setting(facts)),
                 1};
}

std::string missing_sources(const TimelineContents& has, const ProfileFacts& facts) {
  if (has.ops) return "To see source lines, profile with with_stack=True.";
  if (facts.profiler == profilers::torch_npu || facts.profiler == profilers::mindspore) {
    return "The timeline has no ops of the framework. They are in the trace_view.json of a profile with "
           "ProfilerActivity.CPU among its activities.";
  }
  return "The timeline has no Python, so no op or source line can be named. Time in a framework's queue "
         "counts as not yet issued.";
}

// CANN records the ops of a captured graph since 8.5.
bool lacks_shapes_in_graphs(const TimelineAnalysis& timeline) {
  const auto has_kernel = [&](bool is_in_graph, bool has_operands) {
    return std::ranges::any_of(timeline.facts, [&](const KindFacts& kind) {
      return kind.role == SpanRole::kernel && kind.launch.is_in_graph == is_in_graph &&
             (kind.operands[0] != no_name) == has_operands;
    });
  };
  return has_kernel(true, false) && !has_kernel(true, true) && has_kernel(false, true);
}

void add_timeline_gaps(const TimelineAnalysis& timeline, const ProfileFacts& facts,
                       std::vector<Finding>& findings) {
  if (timeline.tasks.unseen_graphs > 0) {
    findings.push_back({"missing_graph_kernels",
                        fmt::format("A graph ran for {}, and its kernels were not recorded. The computing "
                                    "time does not include them.",
                                    duration_text(timeline.tasks.unseen_graphs)),
                        1});
  }
  if (lacks_shapes_in_graphs(timeline)) {
    findings.push_back({"missing_graph_shapes",
                        "The kernels of the captured graph have no shapes. CANN 8.5 and later record them.",
                        1});
  }
  if (timeline.tasks.tasks == 0) {
    const bool was_on = facts.profiler == profilers::msprof || facts.names_device ||
                        timeline.contents.device || timeline.contents.runtime;
    findings.push_back(
        {"missing_tasks",
         was_on ? "The timeline has no kernel or collective, although the NPU's activity was on."
                : "The timeline has no kernel or collective. Profile with NPU among the activities.",
         1});
    return;
  }
  if (timeline.tasks.launches == 0) {
    findings.push_back(
        {"missing_launches", "No task is linked to a launch, so idle time has no cause on the host.", 1});
    return;
  }
  if (std::optional<Finding> level = missing_level(timeline, facts)) findings.push_back(std::move(*level));
  if (!timeline.contents.sources)
    findings.push_back({"missing_stacks", missing_sources(timeline.contents, facts), 1});
}

}  // namespace

std::vector<Finding> missing_settings(const DeviceEvidence& evidence) {
  std::vector<Finding> findings;
  if (evidence.timeline != nullptr) add_timeline_gaps(*evidence.timeline, evidence.facts, findings);
  if (evidence.index.groups.empty()) return findings;
  if (auto columns = missing_columns(evidence.index.contents, evidence.facts))
    findings.push_back(std::move(*columns));
  return findings;
}

}  // namespace ada::capture
