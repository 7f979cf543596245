#include <fmt/core.h>

#include <cmath>

#include "grammars/capture/timeline_names.hpp"
#include "grammars/common/csv.hpp"
#include "stages/capture/importers.hpp"
#include "stages/capture/table/memory_check.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind bad_memory_row{"bad_memory_row",
                                     "a row of memory_record.csv or operator_memory.csv has the wrong cells "
                                     "or an unreadable figure, and is left out"};
constexpr ProblemKind cut_memory_table{
    "cut_memory_table", "a memory table is incomplete, so the peak may be too low, or lack allocations"};

constexpr double kibibyte = 1024;

// These files are a twentieth of a timeline's size, so their rows are parsed in the serial step.
class MemoryImporter : public Importer {
 public:
  explicit MemoryImporter(const ImportTarget& target)
      : recording_(target.recording), memory_(target.memory), check_(target.space.budget()) {}

  void begin_file(const std::filesystem::path& /*path*/) override {
    header_.reset();
    ends_in_whole_row_ = false;  // the profiler writes no table without rows
  }

  Cut cut(std::string_view pending, Flow /*flow*/) override { return csv::cut(pending, ','); }
  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return std::make_unique<TextBatch>(); }
  void parse(Block block, Batch& batch) const override { static_cast<TextBatch&>(batch).text = block.text; }

  void finish() override {
    for (const auto& [table, reason] : check_.faults()) {
      recording_.problems.add(cut_memory_table, 0);
      recording_.warnings.push_back(fmt::format("{} {}", table, reason));
    }
  }

  void take(Batch& batch) override {
    std::string_view text = static_cast<TextBatch&>(batch).text;
    if (!header_ && !find_columns(text)) return;
    for (csv::Rows rows(text, header_->separator); rows.next();) {
      const bool is_usable = rows.fits(header_->names.size()) && add_row(rows);
      if (!is_usable) recording_.problems.add(bad_memory_row, 0);
      ends_in_whole_row_ = text.ends_with('\n') || text.ends_with('\r') ||
                           (is_usable && (device_ == header_->names.size() || device_of(rows)));
    }
  }

  void end_file() override {
    if (header_) {
      check_.end_table(table_, ends_in_whole_row_);
    } else {
      refusal.emplace("it lacks the columns of a memory table", "Use the file as the profiler wrote it.");
    }
  }

 private:
  struct TextBatch : Batch {
    std::string_view text;
  };

  // Takes the header off the text.
  bool find_columns(std::string_view& text) {
    try {
      header_ = csv::find_header(text, [](const csv::Header& header) {
        return header.find_any({"Timestamp(us)", "Allocation Time(us)"}).has_value();
      });
    } catch (const ContentError&) {
      return false;  // end_file() says so
    }
    if (!header_) return false;
    text.remove_prefix(header_->end);
    const auto column = [this](std::initializer_list<std::string_view> names) {
      return header_->find_any(names).value_or(header_->names.size());
    };
    table_ = header_->find("Allocation Time(us)") ? MemoryTable::allocations : MemoryTable::records;
    name_ = column({"Name", "Component"});
    time_ = column({"Allocation Time(us)", "Timestamp(us)"});
    size_ = column({"Size(KB)", "Total Allocated(MB)"});
    other_ = column({"Release Time(us)", "Total Reserved(MB)"});
    device_ = column({"Device Type", "Device"});
    if (table_ == MemoryTable::records && !header_->find("Device Type") && size_ == header_->names.size()) {
      table_ = MemoryTable::modules;
      size_ = other_ = column({"Total Reserved(MB)", "Total Reserved(KB)"});
    }
    if (std::max(name_, size_) == header_->names.size()) header_.reset();
    return header_.has_value();
  }

  // The column's name ends in its unit.
  [[nodiscard]] std::int64_t bytes_in(const csv::Rows& row, std::size_t column) const {
    if (column == header_->names.size()) return -1;
    const double unit =
        header_->names[column].find("(KB)") != std::string::npos ? kibibyte : kibibyte * kibibyte;
    const double bytes = csv::parse_real(row[column]).value_or(-1) * unit;
    return bytes < 0 || bytes > 1e18 ? -1 : std::llround(bytes);
  }

  static bool is_figure_or_blank(std::string_view cell) {
    return csv::trimmed(cell).empty() || csv::trimmed(cell) == "N/A" || csv::parse_real(cell);
  }

  // The last column: NPU:0.
  [[nodiscard]] std::optional<std::int64_t> device_of(const csv::Rows& row) const {
    return csv::parse_integer(row[device_].substr(row[device_].find(':') + 1));
  }

  bool add_row(const csv::Rows& row) {
    const std::string_view name = csv::trimmed(row[name_]).substr(0, limits::name_length.most);
    const std::optional<Nanos> time = csv::parse_micros(row[time_]);
    if (!time && !csv::trimmed(row[time_]).empty()) return false;
    if (!is_figure_or_blank(row[size_]) || !is_figure_or_blank(row[other_])) return false;
    const std::int64_t device = device_of(row).value_or(0);
    if (table_ == MemoryTable::allocations) {
      const Nanos released = csv::parse_micros(row[other_]).value_or(-1);
      check_.add_allocation(name, time.value_or(-1), released);
      if (is_framework_allocation(name))
        memory_.add_allocation(name, device, bytes_in(row, size_), time.value_or(-1), released);
    } else if (table_ == MemoryTable::modules) {
      memory_.add_owner_usage(is_framework_module(name) ? framework_owner : name, device, time.value_or(-1),
                              bytes_in(row, size_));
    } else {
      const MemorySample sample{time.value_or(-1), bytes_in(row, size_), bytes_in(row, other_)};
      check_.add_record(name, device, sample);
      if (is_framework_pool(name)) memory_.add_record(device, sample);
      if (is_whole_process(name)) memory_.add_process_usage(device, sample.time, sample.reserved);
    }
    return true;
  }

  Recording& recording_;
  MemoryLog& memory_;
  MemoryCheck check_;
  std::optional<csv::Header> header_;
  bool ends_in_whole_row_ = false;
  MemoryTable table_ = MemoryTable::records;
  std::size_t name_ = 0;
  std::size_t time_ = 0;
  std::size_t size_ = 0;
  std::size_t other_ = 0;  // the time of release, or the bytes reserved
  std::size_t device_ = 0;
};

}  // namespace

std::unique_ptr<Importer> make_memory_importer(const ImportTarget& target) {
  return std::make_unique<MemoryImporter>(target);
}

}  // namespace ada::capture
