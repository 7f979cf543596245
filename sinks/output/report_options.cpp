#include "sinks/output/report_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace ada {

std::string ReportOptions::signature() const {
  const auto pattern = [](const std::optional<std::string>& text) {
    return text ? fmt::format("{}:{}", text->size(), *text) : "";
  };
  // Options that came later show only when they are given, so that stored signatures still match.
  std::string later;
  if (filter.steps) later += fmt::format(" step={}-{}", filter.steps->first, filter.steps->last);
  if (filter.side) later += fmt::format(" side={}", static_cast<int>(*filter.side));
  if (skips_timeline) later += " no-timeline";
  if (reads_raw) later += " raw";
  if (iteration_at) later += " iteration-at=" + pattern(iteration_at);
  if (peak_tflops) later += fmt::format(" peak-tflops={}", *peak_tflops);
  return fmt::format(
      "reporters={} from={} to={} min-duration={} op={} event={} dump={} array={} absolute={} compression={} "
      "gc-threshold={} step-layout={}{}",
      fmt::join(std::set(reporters.begin(), reporters.end()), ","), filter.from, filter.to,
      filter.min_duration, pattern(filter.op), pattern(filter.event), dump.value_or(-1), trace_as_array,
      absolute_time, static_cast<int>(compression), gc_threshold, step_layout, later);
}

}  // namespace ada
