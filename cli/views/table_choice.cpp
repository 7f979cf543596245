#include "cli/views/table_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/terminal/layout.hpp"
#include "sinks/output/report_options.hpp"

namespace ada::cli {
namespace {

constexpr std::size_t screen_lines = 50;
constexpr std::size_t most_tables = 3;
constexpr std::size_t fewest_rows = 3;
constexpr std::size_t lines_around_rows = 4;  // a blank, the title, the header and "and 5 more"
constexpr std::size_t closing_lines = 3;

// Tables that answer one question, the best first, and the time that the question is about.
struct Question {
  Nanos time;
  std::array<std::string_view, 2> keys;
};

std::vector<const Table*> telling_tables(const Notes& notes, const DeviceWork& work) {
  const TimeOnDevices sum = work.sum_of_steps();
  const bool names_owners = std::ranges::any_of(
      work.device_time, [](const OwnedTime& line) { return !line.op.empty() || !line.module.empty(); });
  std::vector<Question> questions{{sum.computing, {"op_types"}},
                                  {sum.free, {"free_by_source", "free_time"}},
                                  {sum.communication, {"collectives"}},
                                  {sum.computing / 2, {"efficiency", "shapes"}},
                                  {sum.computing / 3, {names_owners ? "device_time" : ""}},
                                  {work.steps.size() > 1 ? sum.computing / 4 : 0, {"steps"}},
                                  {0, {"gc"}}};
  std::ranges::stable_sort(questions, std::greater<>(), &Question::time);
  std::vector<const Table*> tables;
  for (const Question& question : questions) {
    for (const std::string_view key : question.keys) {
      const auto table = std::ranges::find(notes.tables, key, &Table::key);
      if (table == notes.tables.end() || table->rows.empty()) continue;
      tables.push_back(&*table);
      break;
    }
  }
  return tables;
}

}  // namespace

std::string chosen_tables_text(const Notes& notes, const DeviceWork& work, std::size_t top,
                               std::size_t used_lines) {
  std::size_t room = screen_lines - std::min(screen_lines, used_lines + closing_lines);
  std::vector<const Table*> tables = telling_tables(notes, work);
  tables.resize(std::min(tables.size(),
                         std::clamp<std::size_t>(room / (lines_around_rows + fewest_rows), 1, most_tables)));

  std::string text;
  for (std::size_t left = tables.size(); const Table* table : tables) {
    const std::size_t fitting = std::max(room / left--, lines_around_rows + fewest_rows) - lines_around_rows;
    const bool is_asked = top != ReportOptions().top;
    const std::string shown = '\n' + table_text(table->for_people(), is_asked ? top : std::min(top, fitting));
    room -= std::min(room, static_cast<std::size_t>(std::ranges::count(shown, '\n')));
    text += shown;
  }

  std::vector<std::string_view> others;
  for (const Table& table : notes.tables) {
    if (!table.rows.empty() && std::ranges::count(tables, &table) == 0) others.push_back(table.key);
  }
  if (others.empty()) return text;
  return text + '\n' +
         wrapped(fmt::format("--all-tables shows the rest: {}", fmt::join(others, ", ")), "  ", "    ");
}

}  // namespace ada::cli
