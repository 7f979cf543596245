#include "sinks/capture/kernel_details_sink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "core/text/text.hpp"
#include "sinks/device/table_sinks.hpp"
#include "sinks/output/escaped_names.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/kernel_details.hpp"
#include "stages/device/analysis.hpp"

namespace ada::capture {
namespace {

using DetailRow = KernelDetails::Row;

constexpr const char* kernel_details_file = "kernel_details.csv";
constexpr std::string_view not_available = "N/A,";

// Each of these puts one cell, and the comma after it.
char* put_comma(char* out) { return put(out, ","); }

char* put_id_cell(char* out, std::int64_t id) {
  if (id < 0 || id == KernelDetails::no_id) return put(out, not_available);
  return put_comma(put_integer(out, static_cast<std::uint64_t>(id)));
}

// With three decimals, and then `ending`.
char* put_fixed_cell(char* out, std::int64_t thousandths, std::string_view ending = "") {
  const auto value = static_cast<std::uint64_t>(thousandths);
  out = put(put_integer(out, value / 1000), ".");
  for (const std::uint64_t place : {100U, 10U, 1U}) *out++ = static_cast<char>('0' + (value / place % 10));
  return put_comma(put(out, ending));
}

// Without trailing zeros.
char* put_short_cell(char* out, std::int64_t thousandths) {
  if (thousandths == KernelDetails::no_value) return put(out, not_available);
  return put_comma(put_micros(put_if(out, '-', thousandths < 0), std::abs(thousandths)));
}

// A step lasts from its first task until both its tasks and its host span have ended. The earliest step that
// holds a row's start is that row's. Rows must come by device, then by start.
class StepOfRow {
 public:
  explicit StepOfRow(const StepIndex& steps) {
    for (const auto& [key, tasks] : steps.device_steps()) {
      const auto host = steps.host_steps().find(key.second);
      if (host != steps.host_steps().end())
        steps_.push_back({key.first, tasks.from, std::max(tasks.to, host->second.to), key.second});
    }
  }

  [[nodiscard]] bool has_steps() const { return !steps_.empty(); }

  StepNumber find(const DetailRow& row) {
    const auto has_ended = [&](const Step& step) {
      return std::pair(step.device, step.end) < std::pair(row.device, row.start);
    };
    while (next_ < steps_.size() && has_ended(steps_[next_])) ++next_;
    const bool has_begun =
        next_ < steps_.size() && steps_[next_].device == row.device && steps_[next_].start <= row.start;
    return has_begun ? steps_[next_].number : no_step;
  }

 private:
  struct Step {
    std::int64_t device;
    Nanos start;
    Nanos end;
    StepNumber number;
  };

  std::vector<Step> steps_;
  std::size_t next_ = 0;
};

// The counters, and the two columns that the vendor works out from them.
class CounterCells {
 public:
  CounterCells(const std::vector<std::string>& columns, const ProfileFacts& facts)
      : columns_(columns),
        cube_cycles_per_microsecond_(facts.cores.count * facts.cores.megahertz),
        cube_cycles_(find("aic_mac_ratio", "mac_ratio") ? find("aic_total_cycles", "total_cycles")
                                                        : std::nullopt),
        mte2_(find("mte2_ratio", "mte2_exe_ratio")),
        mac_(find("mac_ratio", "mac_exe_ratio")),
        vec_(find("vec_ratio", "vec_exe_ratio")) {
    for (const std::string& column : columns) is_integer_.push_back(column.ends_with("cycles"));
  }

  [[nodiscard]] std::string header() const {
    std::string text;
    for (const std::string& column : columns_) text += ',' + csv_cell(column);
    return text + (has_memory_bound() ? ",memory_bound" : "") + (cube_cycles_ ? ",cube_utilization(%)" : "");
  }

  char* put_cells(char* out, const DetailRow& row) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::int64_t value = row.counters[i];
      out = is_integer_[i] && value >= 0
                ? put_comma(put_integer(out, static_cast<std::uint64_t>(value / 1000)))
                : put_short_cell(out, value);
    }
    if (has_memory_bound()) out = put_memory_bound(out, row.counters);
    return cube_cycles_ ? put_cube_utilization(out, row.counters[*cube_cycles_], row.end - row.start) : out;
  }

  bool lacks_card = false;  // some row's cube_utilization needed it

 private:
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name, std::string_view other_name) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i] == name || columns_[i] == other_name) return i;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_memory_bound() const { return mte2_ && mac_ && vec_; }

  static std::int64_t thousandths_of(double value) { return std::llround(std::min(value * 1000, 1e18)); }

  [[nodiscard]] char* put_memory_bound(char* out, const KernelDetails::Counters& counters) const {
    const std::int64_t computing = std::max(counters[*mac_], counters[*vec_]);
    if (computing < 0 || counters[*mte2_] < 0) return put(out, not_available);
    if (computing == 0) return put(out, "0,");
    return put_short_cell(out, thousandths_of(fraction(counters[*mte2_], computing)));
  }

  char* put_cube_utilization(char* out, std::int64_t thousandths_of_cycles, Nanos duration) {
    if (thousandths_of_cycles < 0) return put(out, not_available);
    if (thousandths_of_cycles == 0 || duration == 0) return put_fixed_cell(out, 0);
    lacks_card = cube_cycles_per_microsecond_ <= 0;
    if (lacks_card) return put(out, not_available);
    return put_fixed_cell(
        out, thousandths_of(100 * fraction(thousandths_of_cycles, duration) / cube_cycles_per_microsecond_));
  }

  const std::vector<std::string>& columns_;
  std::vector<bool> is_integer_;
  double cube_cycles_per_microsecond_;
  std::optional<std::size_t> cube_cycles_;
  std::optional<std::size_t> mte2_;
  std::optional<std::size_t> mac_;
  std::optional<std::size_t> vec_;
};

// Spells each cell as the vendor's current exporter does.
class KernelDetailsWriter {
 public:
  KernelDetailsWriter(const KernelDetails& table, const ReportContext& context)
      : table_(table),
        filter_(context.filter),
        facts_(context.recording.result<DeviceAnalysis>().options.facts),
        is_brief_(facts_.profiler == profilers::torch_npu && facts_.level == "Level0"),
        steps_(context.recording.device_work->step_index),
        counters_(table.counter_columns, facts_),
        cells_(table.texts, [](std::string_view text) { return text.empty() ? "N/A" : csv_cell(text); }),
        shape_cells_(table.texts,
                     [](std::string_view text) { return csv_cell(fmt::format("\"{}\"", text)); }) {
    const NamePattern op(filter_.options().op);
    const NamePattern event(filter_.options().event);
    for (const auto& kernel : table.descriptions)
      is_selected_.push_back((op.matches(table.texts[kernel.name]) || op.matches(table.texts[kernel.type])) &&
                             event.matches(table.texts[kernel.core]));
  }

  void write(StagedFile& file) {
    constexpr std::size_t write_size = 256 << 10;
    const std::size_t longest_row =
        (13 * (shape_cells_.longest() + 4)) + ((KernelDetails::most_counters + 12) * longest_number);
    TextBuffer text;
    text.append(header());
    std::optional<std::pair<std::int64_t, Nanos>> previous;  // the device and end of the row before
    for (auto row = table_.rows.cursor(); row; row.advance()) {
      std::optional<Nanos> wait;
      if (previous && previous->first == row->device)
        wait = std::max<Nanos>(0, row->start - previous->second);
      previous = {row->device, row->end};
      const StepNumber step = steps_.find(*row);
      if (!keeps(*row, step)) continue;
      char* const last_comma = put_row(text.room_for(longest_row), *row, step, wait) - 1;
      text.advance_to(put(last_comma, "\r\n"));
      if (text.size() < write_size) continue;
      file.write(text.view());
      text.clear();
    }
    file.write(text.view());
  }

  [[nodiscard]] std::vector<std::string> unfilled_columns() const {
    if (is_brief_) return {};
    std::vector<std::string> unfilled = table_.unfilled;
    if (counters_.lacks_card)
      unfilled.emplace_back(
          "cube_utilization(%), because the number of cores is only in PROF_*/device_N/info.json.N");
    return unfilled;
  }

 private:
  [[nodiscard]] std::string header() const {
    return fmt::format(
        "{}Device_id,{}Name,Type,{}Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Num,{}"
        "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats{}\r\n",
        steps_.has_steps() ? "Step Id," : "", is_brief_ ? "" : "Model ID,Task ID,Stream ID,",
        is_brief_ ? "" : "OP State,", is_brief_ ? "" : "Mix Block Num,HF32 Eligible,",
        is_brief_ ? "" : ",Context ID" + counters_.header());
  }

  [[nodiscard]] bool keeps(const DetailRow& row, StepNumber step) const {
    const FilterOptions& options = filter_.options();
    const Window window = filter_.window();
    return is_selected_[row.description] && row.end - row.start >= options.min_duration &&
           (row.end > window.from || row.start >= window.from) && row.start < window.to &&
           (!options.steps || !steps_.has_steps() || options.steps->holds(step));
  }

  char* put_row(char* out, const DetailRow& row, StepNumber step, std::optional<Nanos> wait) {
    const auto& kernel = table_.descriptions[row.description];
    const auto put_text = [&](NameId text) { out = put_comma(put(out, cells_[text])); };
    // A scalar has a type, and an empty shape.
    const auto put_tensors = [&](NameId shapes, NameId types, NameId formats) {
      out = put_comma(put(out, (shapes == no_name && types == no_name ? cells_ : shape_cells_)[shapes]));
      put_text(types);
      put_text(formats);
    };
    if (steps_.has_steps()) out = step == no_step ? put_comma(out) : put_id_cell(out, step);
    out = put_id_cell(out, row.device);
    if (!is_brief_) {
      out = put_comma(put_integer(out, static_cast<std::uint32_t>(row.model)));
      out = put_id_cell(put_id_cell(out, row.task), row.stream);
    }
    put_text(kernel.name);
    put_text(kernel.type);
    if (!is_brief_) put_text(kernel.state);
    put_text(kernel.core);
    out = put_fixed_cell(out, row.start, "\t");  // the tab keeps Excel from rounding it
    out = put_fixed_cell(out, row.end - row.start);
    out = wait ? put_fixed_cell(out, *wait, "000") : put(out, "0,");
    put_text(kernel.blocks);
    if (!is_brief_) {
      put_text(kernel.mix_blocks);
      put_text(kernel.hf32);
    }
    put_tensors(kernel.input_shapes, kernel.input_types, kernel.input_formats);
    put_tensors(kernel.output_shapes, kernel.output_types, kernel.output_formats);
    return is_brief_ ? out : counters_.put_cells(put_id_cell(out, row.context), row);
  }

  const KernelDetails& table_;
  const Filter& filter_;
  const ProfileFacts& facts_;
  bool is_brief_;  // torch_npu keeps only some columns at Level0
  StepOfRow steps_;
  CounterCells counters_;
  EscapedNames cells_;
  EscapedNames shape_cells_;
  std::vector<bool> is_selected_;  // by description
};

class KernelDetailsSink : public Sink {
 public:
  // It opens the file at once, so that a refusal to replace the vendor's comes before the long work.
  explicit KernelDetailsSink(const ReportContext& context)
      : context_(context), table_(KernelDetails::of(context.recording)) {
    if (table_ != nullptr && table_->rows.size() > 0) {
      file_ = &context.files.open_vendor_named(kernel_details_file);
      return;
    }
    context.warnings.push_back(fmt::format("{} is not written. {}", kernel_details_file,
                                           table_ != nullptr
                                               ? "The capture has no kernels."
                                               : "It is made from raw data or a database, and neither was "
                                                 "read. Add --raw, or name the database."));
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    if (file_ == nullptr) return;
    table_->rows.finish();
    KernelDetailsWriter writer(*table_, context_);
    writer.write(*file_);
    for (const std::string& columns : writer.unfilled_columns())
      context_.warnings.push_back(fmt::format("{} has no values for {}", kernel_details_file, columns));
  }

 private:
  const ReportContext& context_;
  KernelDetails* table_;
  StagedFile* file_ = nullptr;
};

std::unique_ptr<Sink> make_kernel_details_sink(const ReportContext& context) {
  return std::make_unique<KernelDetailsSink>(context);
}

}  // namespace

std::span<const Reporter> capture_reporters() {
  static const std::vector<Reporter> reporters = [] {
    std::vector<Reporter> all(device_reporters().begin(), device_reporters().end());
    all.push_back({.name = "kernel-details", .make = make_kernel_details_sink, .needs_vendor_table = true});
    return all;
  }();
  return reporters;
}

}  // namespace ada::capture
