#include "sinks/capture/kernel_sinks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/text/text.hpp"
#include "sinks/output/vendor_named_file.hpp"
#include "stages/capture/kernel_summary.hpp"

namespace ada::capture {
namespace {

// At most three decimals and no padding: 100, 7.84.
std::string thousandths(std::int64_t value) {
  std::string text = micros_text(value);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::string cell_if(bool is_wanted, std::string_view text) { return is_wanted ? csv_cell(text) + ',' : ""; }

std::string op_statistic_csv(const Summary& summary) {
  const Contents& has = summary.contents;
  std::string text =
      cell_if(has.devices, "Device_id") + cell_if(has.models, "Model Name") +
      "OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\r\n";
  for (const TypeTime& line : summary.types) {
    const auto [count, total, min, max] = line.durations;
    const Nanos average = (total / count) + (2 * (total % count) >= count ? 1 : 0);
    text +=
        fmt::format("{}{}{},{},{},{},{},{},{},{}\r\n", cell_if(has.devices, line.device),
                    cell_if(has.models, line.model.empty() ? "N/A" : line.model), csv_cell(line.type),
                    csv_cell(line.core), count, thousandths(total), thousandths(min), thousandths(average),
                    thousandths(max), thousandths(std::llround(line.share * 100'000)));
  }
  return text;
}

std::string step_time_csv(const Summary& summary) {
  std::string text =
      cell_if(summary.contents.devices, "Device_id") +
      "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
      "Communication(Not Overlapped and Exclude Receive)\r\n";
  for (const StepTime& step : summary.steps) {
    text += cell_if(summary.contents.devices, step.device) + csv_cell(step.step);
    for (const Nanos time :
         {step.computing, step.not_overlapped(), step.overlapped, step.communication, step.free,
          step.span - step.bubble, step.bubble, step.not_overlapped() - step.bubble}) {
      text += ',' + thousandths(std::max<Nanos>(0, time));
    }
    text += "\r\n";
  }
  return text;
}

const Summary& summary_of(const ReportContext& context) {
  return std::any_cast<const Summary&>(context.dump.details);
}

// The summary is complete before any report begins, so a refusal comes before the long work.
class TextSink : public Sink {
 public:
  TextSink(const ReportContext& context, const std::string& name, std::string_view text)
      : file_(context.files, name, summary_of(context).own_folder) {
    file_.write(text);
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override { file_.finish(); }

 private:
  VendorNamedFile file_;
};

class SilentSink : public Sink {
 public:
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}
};

}  // namespace

std::unique_ptr<Sink> make_op_statistic_sink(const ReportContext& context) {
  const Summary& summary = summary_of(context);
  if (summary.contents.types || summary.groups.empty())
    return std::make_unique<TextSink>(context, "op_statistic.csv", op_statistic_csv(summary));
  if (std::ranges::count(context.options.reporters, "op-statistic") > 0) {
    context.warnings.emplace_back(
        "op_statistic.csv is not written, as the table has no op types; profile with profiler_level=Level1");
  }
  return std::make_unique<SilentSink>();
}

std::unique_ptr<Sink> make_step_time_sink(const ReportContext& context) {
  return std::make_unique<TextSink>(context, "step_trace_time.csv", step_time_csv(summary_of(context)));
}

}  // namespace ada::capture
