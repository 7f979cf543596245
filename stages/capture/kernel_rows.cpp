#include "stages/capture/kernel_rows.hpp"

#include <algorithm>
#include <cstring>

#include "core/model/limits.hpp"
#include "core/text/hash.hpp"
#include "grammars/capture/kernel_names.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind wrong_cell_count{"wrong_cell_count",
                                       "a row has more or fewer cells than the header, and is left out"};
constexpr ProblemKind bad_time{
    "bad_time", "a row's start or duration is no time in microseconds, so the row is left out"};

// A key is several texts in one, each behind its length.
using Length = std::uint32_t;

SharedNames::Id intern(SharedNames& keys, std::initializer_list<std::string_view> texts,
                       std::string& scratch) {
  std::size_t size = 0;
  for (const std::string_view text : texts) size += sizeof(Length) + text.size();
  if (scratch.size() < size) scratch.resize(size);
  for (char* out = scratch.data(); const std::string_view text : texts) {
    const auto length = static_cast<Length>(text.size());
    std::memcpy(out, &length, sizeof length);
    out = std::ranges::copy(text, out + sizeof length).out;
  }
  const std::string_view key(scratch.data(), size);
  const std::uint64_t hash = hash_of(key);
  if (const SharedNames::Id id = keys.find(key, hash); id != SharedNames::absent) return id;
  limits::name_bytes.check(keys.bytes());
  const SharedNames::Id id = keys.add(key, hash);
  limits::distinct_names.check(id);
  return id;
}

std::string_view next_text(std::string_view& key) {
  Length length = 0;
  std::memcpy(&length, key.data(), sizeof length);
  const std::string_view text = key.substr(sizeof length, length);
  key.remove_prefix(sizeof length + length);
  return text;
}

Part part_of(std::string_view name, std::string_view core) {
  if (is_communication(core)) return name.starts_with("hcom_receive") ? Part::receive : Part::communication;
  return name.ends_with("AicpuKernel") || name.ends_with("AivKernel") ? Part::driver : Part::computing;
}

// Negative if there is none.
Nanos time_in(const csv::Rows& row, const Layout& layout, Field field, ParsedRows& parsed) {
  const std::string_view cell = row[layout.column(field)];
  const std::optional<Nanos> time = csv::parse_micros(cell);
  if (time ? csv::is_ambiguous(cell, layout.header().separator) : csv::is_rounded(cell)) [[unlikely]] {
    if (!parsed.fault) parsed.fault = {row.line() + 1, field, std::string(csv::trimmed(cell))};
  }
  return time.value_or(-1);
}

double ratio_in(std::string_view cell) {
  if (cell == "0" || cell == "0.0") return 0;  // as for every pipe of the idle core
  return cell == "N/A" ? -1 : csv::parse_real(cell).value_or(-1);
}

}  // namespace

void RowParser::parse(std::string_view text, const Layout& layout, ParsedRows& parsed) {
  parsed.rows.clear();
  parsed.names.clear();
  parsed.ratios.clear();
  parsed.problems = {};
  parsed.fault.reset();
  std::string key;
  csv::Rows rows(text, layout.header().separator, wanted_cells(layout));
  while (!parsed.fault && rows.next()) {
    if (rows.fits(layout.header().names.size())) {
      add_row(rows, layout, key, parsed);
    } else {
      // A stray quote makes one row of many lines.
      const auto lines = static_cast<std::int64_t>(rows.lines() - rows.line());
      parsed.problems.add(wrong_cell_count, rows.line() + 1, std::max<std::int64_t>(lines, 1));
    }
  }
  parsed.lines = rows.lines();
}

void RowParser::add_row(const csv::Rows& row, const Layout& layout, std::string& key, ParsedRows& parsed) {
  const Nanos start = time_in(row, layout, Field::start, parsed);
  const Nanos duration = time_in(row, layout, Field::duration, parsed);
  if (start < 0 || duration < 0 || duration > forever - start) {
    parsed.problems.add(bad_time, row.line() + 1);
    return;
  }
  const auto text = [&](Field field) { return layout.text(row, field); };
  const std::string_view name = text(Field::name);
  const std::string_view type = text(Field::type);
  const std::string_view core = text(Field::core);
  const std::string_view shapes = needs_.shapes ? text(Field::input_shapes) : "";
  const std::array flags{static_cast<char>(part_of(name, core)), static_cast<char>(!type.empty())};
  const SharedNames::Id work =
      intern(works_, {type.empty() ? type_from_name(name) : type, core, shapes}, key);
  const SharedNames::Id place = intern(places_,
                                       {text(Field::device),
                                        text(Field::stream),
                                        text(Field::step),
                                        text(Field::model),
                                        {flags.data(), flags.size()}},
                                       key);
  const std::string_view kept_name = needs_.names ? name : "";
  parsed.rows.push_back({start, start + duration, work, place, static_cast<std::uint32_t>(kept_name.size())});
  parsed.names += kept_name;
  for (const PipeColumn& pipe : pipes(layout)) parsed.ratios.push_back(ratio_in(row[pipe.column]));
}

std::size_t RowParser::wanted_cells(const Layout& layout) const {
  std::size_t last = pipes(layout).empty() ? 0 : pipes(layout).back().column;
  for (const Field field : {Field::name, Field::type, Field::core, Field::start, Field::duration, Field::step,
                            Field::device, Field::stream, Field::model, Field::input_shapes}) {
    if (layout.has(field) && (needs_.shapes || field != Field::input_shapes))
      last = std::max(last, layout.column(field));
  }
  return last + 1;
}

std::span<const PipeColumn> RowParser::pipes(const Layout& layout) const {
  return std::span(layout.pipes()).first(needs_.shapes ? layout.pipes().size() : 0);
}

Work RowParser::work(SharedNames::Id id) const {
  std::string_view key = works_.text(id);
  return {.type = next_text(key), .core = next_text(key), .shapes = next_text(key)};
}

Place RowParser::place(SharedNames::Id id) const {
  std::string_view key = places_.text(id);
  Place place{
      .device = next_text(key), .stream = next_text(key), .step = next_text(key), .model = next_text(key)};
  const std::string_view flags = next_text(key);
  place.part = static_cast<Part>(flags[0]);
  place.has_type = flags[1] != 0;
  return place;
}

}  // namespace ada::capture
