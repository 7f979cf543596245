#include "cli/commands/steps/capture_steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "pipeline/graph/read_recordings.hpp"

namespace ada::cli {
namespace {

// Empty if there is no such column, or no value.
std::string text_under(std::string_view key, const Table& table, const Table::Cells& row) {
  const auto column = std::ranges::find(table.columns, key, &Table::Column::key);
  if (column == table.columns.end()) return {};
  const Table::Cell& cell = row[static_cast<std::size_t>(column - table.columns.begin())];
  if (const auto* number = std::get_if<std::int64_t>(&cell)) return std::to_string(*number);
  const auto* text = std::get_if<std::string>(&cell);
  return text == nullptr ? "" : *text;
}

}  // namespace

bool read_capture_steps(const std::string& path, const Budget& budget, const StepTableHandler& handle) {
  bool has_steps = false;
  for (const Input& input : find_inputs(path)) {
    if (input.is_guess) continue;
    read_recordings(input, {}, budget, [&](Recording& recording, std::int64_t /*number*/) {
      analyse(recording, prepare(recording, {}), budget);
      const auto steps = std::ranges::find(recording.notes.tables, "steps", &Table::key);
      if (steps == recording.notes.tables.end()) return;
      has_steps = true;
      handle(input, recording, *steps);
    });
  }
  return has_steps;
}

Table chosen_steps(const Table& steps, const StepChoice& choice) {
  Table chosen{.key = steps.key, .columns = steps.columns};
  steps.for_each_row([&](const Table::Cells& row) {
    if (choice.step && text_under("step", steps, row) != choice.step) return;
    if (choice.device && text_under("device", steps, row) != choice.device) return;
    chosen.rows.push_back(row);
  });
  return chosen;
}

std::string available_steps(const Table& steps) {
  std::string first;
  std::string last;
  std::set<std::string> devices;
  steps.for_each_row([&](const Table::Cells& row) {
    if (const std::string step = text_under("step", steps, row); !step.empty()) last = step;
    if (first.empty()) first = last;
    devices.insert(text_under("device", steps, row));
  });
  devices.erase("");
  std::string text = first == last ? "step " + first : fmt::format("steps {} to {}", first, last);
  if (first.empty()) text = "no numbered step";
  if (devices.empty()) return text;
  return fmt::format("{}, on device{} {}", text, devices.size() > 1 ? "s" : "", fmt::join(devices, ", "));
}

}  // namespace ada::cli
