#include "grammars/common/ops_csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/error.hpp"
#include "grammars/common/csv.hpp"

namespace ada::ops_csv {
namespace {

constexpr const char* advice = "Write the file again with --reporter=ops, or compare the logs themselves.";

bool is_header(const csv::Header& header) { return header.find("op") && header.find("event"); }

class Cells {
 public:
  Cells(const csv::Header& header, const csv::Rows& rows) : header_(header), rows_(rows) {}

  [[nodiscard]] std::string_view text(std::string_view column) const {
    const std::optional<std::size_t> place = header_.find(column);
    if (!place) throw ContentError(fmt::format("the column {} is missing", column), advice);
    return rows_[*place];
  }

  // From `least` up.
  [[nodiscard]] std::int64_t number(std::string_view column,
                                    std::optional<std::int64_t> (*parse)(std::string_view),
                                    std::int64_t least) const {
    const std::string_view cell = text(column);
    if (csv::is_rounded(cell)) fail(column, "was rounded by a spreadsheet");
    if (csv::is_ambiguous(cell, header_.separator))
      fail(column, "has a comma that may or may not group thousands");
    const std::optional<std::int64_t> value = parse(cell);
    if (!value || *value < least) fail(column, fmt::format("is not a number from {} up", least));
    return *value;
  }

  [[nodiscard]] Phase phase() const {
    const auto* found = std::ranges::find_if(
        phase_names, [&](std::string_view name) { return csv::same_name(name, text("phase")); });
    if (found == phase_names.end()) fail("phase", "is not known");
    return static_cast<Phase>(found - phase_names.begin());
  }

  [[nodiscard]] std::uint64_t line() const { return header_.lines + rows_.line() + 1; }

  [[noreturn]] void fail(std::string_view column, std::string_view fault) const {
    throw ContentError(
        fmt::format("line {}: {} \"{}\" {}", line(), column, text(column).substr(0, 40), fault), advice);
  }

 private:
  const csv::Header& header_;
  const csv::Rows& rows_;
};

}  // namespace

bool has_header(std::string_view start) { return csv::find_header(start, is_header).has_value(); }

void parse(std::string_view text, const std::function<void(const Row&)>& take) {
  const std::optional<csv::Header> header = csv::find_header(text, is_header);
  if (!header) throw ContentError("this is no ops report, as it lacks the columns op and event", advice);
  csv::Rows rows(text.substr(header->end), header->separator);
  const Cells cells(*header, rows);
  const auto next_row = [&] {
    try {
      return rows.next();
    } catch (const csv::LongRow& row) {
      throw row.after(header->lines);
    }
  };
  while (next_row()) {
    if (!rows.fits(header->names.size())) {
      throw ContentError(fmt::format("line {} has {} cells, and the header {}", cells.line(), rows.width(),
                                     header->names.size()),
                         advice);
    }
    const Row row{.op = csv::unguarded(csv::trimmed(cells.text("op"))),
                  .event = csv::unguarded(csv::trimmed(cells.text("event"))),
                  .phase = cells.phase(),
                  .count = cells.number("count", csv::parse_integer, 1),
                  .self = cells.number("self(us)", csv::parse_micros, 0),
                  .first_self = cells.number("first_self(us)", csv::parse_micros, 0)};
    if (row.first_self > row.self) cells.fail("first_self(us)", "is more than self(us)");
    take(row);
  }
}

}  // namespace ada::ops_csv
