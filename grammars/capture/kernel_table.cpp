#include "grammars/capture/kernel_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/model/error.hpp"
#include "grammars/capture/kernel_names.hpp"

namespace ada::capture {
namespace {

// In the order of Field. If a table has both, the first wins.
struct Aliases {
  std::string_view first;
  std::string_view second;

  [[nodiscard]] std::optional<std::size_t> find(const csv::Header& header) const {
    return second.empty() ? header.find(first) : header.find_any({first, second});
  }
};
constexpr std::array<Aliases, field_count> aliases{{{"Name", "Op Name"},
                                                    {"Type", "OP Type"},
                                                    {"Accelerator Core", "Task Type"},
                                                    {"Start Time(us)", "Task Start Time(us)"},
                                                    {"Duration(us)", "Task Duration(us)"},
                                                    {"Wait Time(us)", "Task Wait Time(us)"},
                                                    {"Block Num", "Block Dim"},
                                                    {"Step Id"},
                                                    {"Device_id"},
                                                    {"Stream ID"},
                                                    {"Model Name"},
                                                    {"aicore_time(us)"},
                                                    {"aic_total_cycles", "total_cycles"},
                                                    {"Input Shapes"},
                                                    {"Input Data Types"},
                                                    {"Input Formats"},
                                                    {"Output Shapes"},
                                                    {"Output Data Types"},
                                                    {"Output Formats"}}};
constexpr auto required = std::span(aliases).first<static_cast<std::size_t>(Field::wait)>();
constexpr auto usual = std::span(aliases).first<static_cast<std::size_t>(Field::step)>();

std::optional<csv::Header> find_header(std::string_view text, int fewest_usual) {
  return csv::find_header(text, [&](const csv::Header& header) {
    return std::ranges::count_if(
               usual, [&](const Aliases& names) { return names.find(header).has_value(); }) >= fewest_usual;
  });
}

void refuse_missing_columns(const csv::Header& header) {
  std::vector<std::string> missing;
  for (const Aliases& names : required) {
    if (!names.find(header)) missing.push_back(fmt::format(R"("{}" (or "{}"))", names.first, names.second));
  }
  if (missing.empty()) return;
  throw ContentError(
      fmt::format("the header lacks the column{} {}", missing.size() > 1 ? "s" : "",
                  fmt::join(missing, ", ")),
      header.find("Task Start Time")
          ? "Its \"Task Start Time\" has no known unit. Export the capture again with a newer msprof."
          : "Use the table as the profiler exported it, or put back what is missing.");
}

}  // namespace

std::optional<Layout> Layout::find(std::string_view text) {
  std::optional<csv::Header> header = find_header(text, 3);
  if (!header) return std::nullopt;
  refuse_missing_columns(*header);
  return Layout(std::move(*header));
}

Layout::Layout(csv::Header header) : header_(std::move(header)) {
  std::ranges::transform(aliases, columns_.begin(),
                         [this](const Aliases& names) { return names.find(header_).value_or(absent); });
  const auto shapes = std::span(columns_).subspan(static_cast<std::size_t>(Field::input_shapes));
  if (std::ranges::count(shapes, absent) > 0) std::ranges::fill(shapes, absent);
  for (const char* name : {"aicore_time(us)", "aiv_time(us)"}) {
    if (const std::optional<std::size_t> column = header_.find(name)) core_times_.push_back(*column);
  }
  for (std::size_t column = 0; column < header_.names.size(); ++column) {
    std::optional<std::string> pipe = pipe_of_column(header_.names[column]);
    if (pipe == "aic_mac" || pipe == "mac") mac_pipe_ = pipes_.size();
    if (pipe) pipes_.push_back({std::move(*pipe), column});
  }
}

bool Layout::is_from_msprof() const { return !header_.find("Name"); }

std::string_view Layout::cleaned(std::string_view cell, Field field) {
  std::string_view text = csv::trimmed(cell);
  const bool is_shape = field == Field::input_shapes || field == Field::output_shapes;
  if (is_shape && text.size() > 1 && text.front() == '"' && text.back() == '"')
    text = text.substr(1, text.size() - 2);
  return text == "N/A" || text == "n/a" ? std::string_view() : csv::unguarded(text);
}

bool starts_like_table(std::string_view head) {
  const auto holds = [&](std::string_view unit) { return head.find(unit) != std::string_view::npos; };
  return (holds("(us)") || holds("(US)") || holds("(Us)")) && find_header(head, 5).has_value();
}

bool is_communication(std::string_view core) {
  return csv::same_name(core, "HCCL") || csv::same_name(core, "COMMUNICATION");
}

}  // namespace ada::capture
