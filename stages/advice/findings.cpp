#include "stages/advice/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text/text.hpp"

namespace ada {
namespace {

constexpr double notable_part_of_steps = 0.1;
constexpr double notable_part_of_pauses = 0.5;
constexpr double notable_part_of_free_time = 0.05;

void add_step_findings(const DeviceWork& work, std::vector<Finding>& findings) {
  Nanos span = 0;
  Nanos free = 0;
  Nanos exposed = 0;
  for (const StepTime& step : work.steps) {
    span = saturating_add(span, step.span);
    free = saturating_add(free, step.free);
    exposed += step.not_overlapped();
  }
  if (const double share = fraction(exposed, span); share >= notable_part_of_steps) {
    findings.push_back({"exposed_communication",
                        fmt::format("{} of the time ({}) is communication that no computing overlaps",
                                    percent_text(share), duration_text(exposed)),
                        share});
  }
  if (const double share = fraction(free, span); share >= notable_part_of_steps) {
    findings.push_back(
        {"device_free",
         fmt::format("the device is free for {} of the time ({}){}", percent_text(share), duration_text(free),
                     work.has_timeline ? "" : ": a timeline (trace_view.json or the database) would say why"),
         share});
  }
}

void add_pause_finding(const TaskSummary& summary, std::vector<Finding>& findings) {
  const double share = fraction(summary.free_in_pauses, summary.free);
  if (share < notable_part_of_free_time &&
      fraction(summary.free_in_pauses, summary.pauses.total) < notable_part_of_pauses)
    return;
  findings.push_back(
      {"gc_free_time",
       fmt::format("Python GC pauses coincide with {} of the device's free time ({} of {}); try "
                   "gc.freeze() after setup, or a higher gc.set_threshold()",
                   percent_text(share), duration_text(summary.free_in_pauses), duration_text(summary.free)),
       share});
}

}  // namespace

std::vector<Finding> device_findings(const DeviceEvidence& evidence) {
  std::vector<Finding> findings;
  // Time from which a filter has taken the kernels is not free.
  if (!evidence.filter.options().selects_spans()) {
    add_step_findings(*evidence.work, findings);
    if (evidence.facts.pause_clock == ProfileFacts::PauseClock::exact)
      add_pause_finding(evidence.summary, findings);
  }

  return findings;
}

}  // namespace ada
