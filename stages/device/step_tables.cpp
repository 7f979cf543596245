#include <algorithm>

#include "stages/device/notes.hpp"

namespace ada {
namespace {

Table::Cells step_cells(const DeviceWork& work, const StepTime& step) {
  const auto at_least_zero = [](Nanos time) { return std::max<Nanos>(0, time); };
  return {step.device,
          step.step == no_step ? Table::Cell() : work.step_index.name_of(step.step),
          step.span,
          step.computing,
          step.not_overlapped(),
          step.overlapped,
          step.communication,
          step.free,
          at_least_zero(step.span - step.bubble),
          step.bubble,
          at_least_zero(step.not_overlapped() - step.bubble),
          optional_cell(step.preparing),
          optional_cell(step.host)};
}

}  // namespace

Table step_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  const TaskContents& has = evidence.index.contents;
  const std::vector<StepTime>& steps = evidence.work->steps;
  const bool has_host =
      std::ranges::any_of(steps, [](const StepTime& step) { return step.host.has_value(); });

  const auto with_timeline = [&](const char* header) { return evidence.work->has_timeline ? header : ""; };
  Table table{.key = "steps",
              .title = !steps.empty() && steps.front().step != no_step ? "By step"
                                                                       : "Device time (there are no steps)",
              .columns = {{"device", evidence.has_several_devices() ? evidence.work->device_name : "", text,
                           has.devices || evidence.has_several_devices() ? "Device_id" : ""},
                          {"step", "step", text, "Step"},
                          {"span_us", "on device", time},
                          {"computing_us", "computing", time, "Computing"},
                          {"not_overlapped_us", "", time, "Communication(Not Overlapped)"},
                          {"overlapped_us", "overlapped", time, "Overlapped"},
                          {"communication_us", "communication", time, "Communication"},
                          {"free_us", evidence.filter.options().selects_spans() ? "free or left out" : "free",
                           time, "Free"},
                          {"", "", time, "Stage"},
                          {"bubble_us", "", time, "Bubble"},
                          {"", "", time, "Communication(Not Overlapped and Exclude Receive)"},
                          {"preparing_us", "", time, with_timeline("Preparing")},
                          {"host_us", has_host ? "on host" : "", time, with_timeline("Host")}}};
  return with_rows(std::move(table), steps.size(), evidence.top, "first",
                   [work = evidence.work](std::size_t i) { return step_cells(*work, work->steps[i]); });
}

}  // namespace ada
