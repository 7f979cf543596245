#include "stages/capture/table/rows.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "grammars/capture/kernel_names.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/model/find_or_add.hpp"
#include "stages/model/shared_keys.hpp"

namespace ada::capture {
namespace {

using keys::intern;
using keys::next_text;

constexpr ProblemKind wrong_cell_count{
    "wrong_cell_count", "a row has more or fewer cells than the header, and is left out", Loss::device};
constexpr ProblemKind bad_time{
    "bad_time", "a row's start or duration is no time in microseconds, so the row is left out", Loss::device};

constexpr double longest_core_time(double duration_us) { return (10 * duration_us) + 100; }

// Negative if there is none.
Nanos time_in(const csv::Rows& row, const Layout& layout, Field field, ParsedRows& parsed) {
  const std::string_view cell = row[layout.column(field)];
  if (const Nanos usual = csv::parse_usual_micros(cell); usual >= 0) return usual;
  const std::optional<Nanos> time = csv::parse_micros(cell);
  if (time ? csv::is_ambiguous(cell, layout.header().separator) : csv::is_rounded(cell)) [[unlikely]] {
    if (!parsed.fault) parsed.fault = {row.line() + 1, field, std::string(csv::trimmed(cell))};
  }
  return time.value_or(-1);
}

// Most kernels use one kind of core, so half of a table's counters are zero.
double ratio_in(std::string_view cell) {
  if (cell == "0.0") return 0;
  return cell == "N/A" ? -1 : csv::parse_real(cell).value_or(-1);
}

void add_cube_counters(const csv::Rows& row, const Layout& layout, double mac_ratio, ParsedRows& parsed) {
  const double cycles = mac_ratio > 0 ? ratio_in(row[layout.column(Field::cube_cycles)]) : 0;
  if (cycles <= 0) return;
  parsed.cubes.emplace_back(
      parsed.rows.size(),
      CubeCounters{.calls = 1,
                   .most_blocks = csv::parse_integer(row[layout.column(Field::blocks)]).value_or(0),
                   .cycles = cycles,
                   .mac_cycles = mac_ratio * cycles,
                   .core_time = std::max(0.0, ratio_in(row[layout.column(Field::cube_time)]))});
}

constexpr std::size_t most_remembered_keys = 4096;
constexpr std::array position_fields{Field::device, Field::stream, Field::step, Field::model};
constexpr std::array work_fields{Field::name,          Field::type,        Field::core,
                                 Field::input_shapes,  Field::input_types, Field::input_formats,
                                 Field::output_shapes, Field::output_types};

std::span<const Field> work_fields_for(const ReadDetails& details) {
  return {work_fields.begin(),
          details.shapes ? work_fields.end() : std::ranges::find(work_fields, Field::input_shapes)};
}

}  // namespace

// Some columns, as ranges of neighbours.
class RowParser::ColumnRanges {
 public:
  ColumnRanges(const Layout& layout, std::span<const Field> fields) {
    std::set<std::size_t> columns;
    for (const Field field : fields) {
      if (layout.has(field)) columns.insert(layout.column(field));
    }
    for (const std::size_t column : columns) {
      if (ranges_.empty() || ranges_.back().second + 1 < column) ranges_.emplace_back(column, column);
      ranges_.back().second = column;
    }
  }

  [[nodiscard]] std::uint64_t hash_in(const csv::Rows& row, std::uint64_t seed) const {
    for (const auto& [first, last] : ranges_)
      seed = NumbersHash()(std::array{seed, hash_of(row.written(first, last))});
    return seed;
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> ranges_;
};

struct RowParser::KeyColumns {
  ColumnRanges work;
  ColumnRanges position;
};

void RowParser::parse(std::string_view text, const Layout& layout, ParsedRows& parsed) {
  parsed.rows.clear();
  parsed.names.clear();
  parsed.rare_works.clear();
  parsed.ratios.clear();
  parsed.cubes.clear();
  parsed.problems = {};
  parsed.fault.reset();
  parsed.left_out = 0;
  if (parsed.known_works.size() > most_remembered_keys) parsed.known_works.clear();
  if (parsed.known_positions.size() > most_remembered_keys) parsed.known_positions.clear();
  const KeyColumns columns{{layout, work_fields_for(details_)}, {layout, position_fields}};
  csv::Rows rows(text, layout.header().separator, wanted_cells(layout));
  while (!parsed.fault && rows.next()) {
    if (rows.fits(layout.header().names.size())) {
      add_row(rows, layout, columns, parsed);
    } else {
      // A stray quote makes one row of many lines.
      const auto lines = static_cast<std::int64_t>(rows.lines() - rows.line());
      parsed.problems.add(wrong_cell_count, rows.line() + 1, std::max<std::int64_t>(lines, 1));
      parsed.left_out += std::max<std::int64_t>(lines, 1);
    }
  }
  parsed.lines = rows.lines();
}

[[gnu::flatten]] void RowParser::add_row(const csv::Rows& row, const Layout& layout,
                                         const KeyColumns& columns, ParsedRows& parsed) {
  const Nanos start = time_in(row, layout, Field::start, parsed);
  const Nanos duration = time_in(row, layout, Field::duration, parsed);
  if (start < 0 || duration < 0 || duration > forever - start) {
    parsed.problems.add(bad_time, row.line() + 1);
    ++parsed.left_out;
    return;
  }
  const std::string_view pipe = add_ratios(row, layout, duration, parsed);

  const std::uint64_t work_hash = columns.work.hash_in(row, 0);
  const auto known = parsed.known_works.find(work_hash);
  const RowWork work = known == parsed.known_works.end() ? add_work(row, layout, parsed) : known->second;
  if (known == parsed.known_works.end() && work.id != SharedNames::absent)
    parsed.known_works.emplace(work_hash, work);

  const std::uint64_t flags = (2U * static_cast<unsigned>(work.role)) + (work.has_type ? 1U : 0U);
  const SharedNames::Id position = find_or_add(parsed.known_positions, columns.position.hash_in(row, flags),
                                               [&] { return add_position(row, layout, work, parsed); });
  const SharedNames::Id arguments =
      details_.arguments ? intern(arguments_, {layout.text(row, Field::input_types), pipe}, parsed.scratch)
                         : 0;
  const std::string_view name =
      details_.names || communicates(work.role) ? layout.text(row, Field::name) : std::string_view();
  parsed.rows.push_back(
      {start, start + duration, work.id, position, arguments, static_cast<std::uint32_t>(name.size())});
  if (!name.empty()) parsed.names += name;
}

// The operands are cleaned only when their key is new.
[[gnu::noinline]] RowWork RowParser::add_work(const csv::Rows& row, const Layout& layout,
                                              ParsedRows& parsed) {
  using namespace std::string_view_literals;
  const std::string_view name = layout.text(row, Field::name);
  const std::string_view type = layout.text(row, Field::type);
  const std::string_view core = layout.text(row, Field::core);
  const auto operands = [&](Field field) { return details_.shapes ? row[layout.column(field)] : ""sv; };
  const TaskRole role = role_of(name, core);
  const std::string_view key = keys::joined(
      {type.empty() ? type_from_name(name) : type_of_binary(type), core, operands(Field::input_shapes),
       operands(Field::input_types), operands(Field::input_formats), operands(Field::output_shapes),
       operands(Field::output_types), role == TaskRole::driver ? "driver"sv : ""sv},
      parsed.scratch);

  // The index stores each work too. A long serving run has new shapes all the time, which must not be held
  // twice.
  constexpr std::size_t most_bytes_of_works = 4 << 20;
  const std::uint64_t hash = hash_of(key);
  SharedNames::Id id = works_.find(key, hash);
  if (id == SharedNames::absent && works_.bytes() < most_bytes_of_works) id = works_.add(key, hash);
  if (id == SharedNames::absent) keys::append_text(parsed.rare_works, key);
  return {id, role, !type.empty()};
}

[[gnu::noinline]] SharedNames::Id RowParser::add_position(const csv::Rows& row, const Layout& layout,
                                                          RowWork work, ParsedRows& parsed) {
  const auto cell = [&](Field field) { return row[layout.column(field)]; };
  const std::array flags{static_cast<char>(work.role), static_cast<char>(work.has_type)};
  return intern(positions_,
                {cell(Field::device),
                 cell(Field::stream),
                 cell(Field::step),
                 cell(Field::model),
                 {flags.data(), flags.size()}},
                parsed.scratch);
}

// Returns the busiest pipe.
std::string_view RowParser::add_ratios(const csv::Rows& row, const Layout& layout, Nanos duration,
                                       ParsedRows& parsed) const {
  const std::span<const PipeColumn> columns = pipes(layout);
  if (columns.empty()) return {};
  for (const PipeColumn& pipe : columns) parsed.ratios.push_back(ratio_in(row[pipe.column]));
  const std::span<double> ratios = std::span(parsed.ratios).last(columns.size());
  const auto busiest = std::ranges::max_element(ratios);
  const auto is_too_long = [&](std::size_t column) {
    return ratio_in(row[column]) > longest_core_time(to_micros(duration));
  };
  if (*busiest > highest_pipe_ratio || std::ranges::any_of(layout.core_times(), is_too_long)) {
    parsed.problems.add(impossible_counters, row.line() + 1);
    std::ranges::fill(ratios, -1);
  }
  if (const std::optional<std::size_t> mac = layout.mac_pipe())
    add_cube_counters(row, layout, ratios[*mac], parsed);
  return *busiest > 0 ? std::string_view(columns[static_cast<std::size_t>(busiest - ratios.begin())].pipe)
                      : "";
}

std::size_t RowParser::wanted_cells(const Layout& layout) const {
  std::size_t last = pipes(layout).empty() ? 0 : pipes(layout).back().column;
  const auto include = [&](std::span<const Field> fields) {
    for (const Field field : fields) last = std::max(last, layout.has(field) ? layout.column(field) : 0);
  };
  include(work_fields_for(details_));
  include(position_fields);
  include(std::array{Field::start, Field::duration});
  if (details_.shapes) include(std::array{Field::blocks, Field::cube_time, Field::cube_cycles});
  return last + 1;
}

std::span<const PipeColumn> RowParser::pipes(const Layout& layout) const {
  return std::span(layout.pipes()).first(details_.shapes ? layout.pipes().size() : 0);
}

TaskWork RowParser::work_in(std::string_view key) {
  const auto next_cell = [&](Field field) { return Layout::cleaned(next_text(key), field); };
  TaskWork work{next_text(key),
                next_text(key),
                next_cell(Field::input_shapes),
                next_cell(Field::input_types),
                next_cell(Field::input_formats),
                next_cell(Field::output_shapes),
                next_cell(Field::output_types)};
  work.is_on_communication_core = is_communication(work.core);
  work.is_driver = !next_text(key).empty();
  return work;
}

TaskPosition RowParser::position(SharedNames::Id id, StepIndex& steps) const {
  std::string_view key = positions_.text(id);
  const std::optional<std::int64_t> device =
      csv::parse_integer(Layout::cleaned(next_text(key), Field::device));
  TaskPosition position{
      .device = device ? std::optional(static_cast<int>(*device)) : std::nullopt,
      .stream = csv::parse_integer(Layout::cleaned(next_text(key), Field::stream)).value_or(-1),
      .step = steps.named(Layout::cleaned(next_text(key), Field::step)),
      .model = Layout::cleaned(next_text(key), Field::model)};
  const std::string_view flags = next_text(key);
  position.role = static_cast<TaskRole>(flags[0]);
  position.has_type = flags[1] != 0;
  return position;
}

std::array<Argument, 2> RowParser::arguments(SharedNames::Id id) const {
  std::string_view key = arguments_.text(id);
  return {{{data_types_argument, next_text(key)}, {limiting_pipe_argument, next_text(key)}}};
}

}  // namespace ada::capture
