#include "sinks/kernel_sinks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "grammars/kernel_names.hpp"
#include "stages/kernel_capture.hpp"
#include "stages/kernel_summary.hpp"

namespace ada::kernel {
namespace {

namespace fs = std::filesystem;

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

// A file of ours cannot be told from a vendor's, so any beside a kernel table counts as the vendor's.
bool is_vendors(const fs::path& file, const Summary& summary) {
  std::error_code means_no;
  if (!fs::is_regular_file(file, means_no)) return false;
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  const auto is_table = [](const fs::path& path) {
    return parse_table_name(path.filename().native()).has_value();
  };
  const auto is_beside = [&](const fs::path& table) {
    return fs::equivalent(table.has_parent_path() ? table.parent_path() : ".", folder, means_no);
  };
  return is_export_folder(folder) || std::ranges::any_of(summary.files, is_beside) ||
         std::ranges::any_of(entries_of(folder, means_no), is_table);
}

bool holds(const fs::path& file, std::string_view text) {
  std::error_code means_no;
  return fs::file_size(file, means_no) == text.size() && read_whole_file(file, text.size()) == text;
}

const Summary& summary_of(const ReportContext& context) {
  return std::any_cast<const Summary&>(context.dump.details);
}

// The summary is complete before any report begins, so a refusal comes before the long work.
void write_report(const ReportContext& context, const std::string& name, std::string_view text) {
  const fs::path file = context.files.folder() / name;
  if (!is_vendors(file, summary_of(context))) {
    context.files.open(name).write(text);
  } else if (holds(file, text)) {
    context.warnings.push_back(
        fmt::format("{} is left as it is: it already holds this result", file.string()));
  } else {
    throw Error(fmt::format("will not overwrite {}, which may be the profiler's own", file.string()),
                "Name another folder with -o, or leave -o out to write to the subfolder ada-pa.");
  }
}

class WrittenSink : public Sink {
 public:
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}
};

}  // namespace

std::unique_ptr<Sink> make_op_statistic_sink(const ReportContext& context) {
  const Summary& summary = summary_of(context);
  if (summary.contents.types || summary.groups.empty()) {
    write_report(context, "op_statistic.csv", op_statistic_csv(summary));
  } else if (std::ranges::count(context.options.reporters, "op-statistic") > 0) {
    context.warnings.emplace_back(
        "op_statistic.csv is not written, as the table has no op types; profile with profiler_level=Level1");
  }
  return std::make_unique<WrittenSink>();
}

std::unique_ptr<Sink> make_step_time_sink(const ReportContext& context) {
  write_report(context, "step_trace_time.csv", step_time_csv(summary_of(context)));
  return std::make_unique<WrittenSink>();
}

}  // namespace ada::kernel
