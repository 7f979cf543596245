#include "grammars/capture/job_step_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/model/error.hpp"
#include "grammars/capture/communication_json.hpp"
#include "grammars/common/csv.hpp"

namespace ada::capture {

std::vector<VendorStep> parse_step_times(std::string_view text) {
  const std::optional<csv::Header> header = csv::find_header(text, [](const csv::Header& row) {
    return row.find("Step") && row.find("Computing") && row.find("Free");
  });
  if (!header) throw ContentError("it lacks the columns Step, Computing and Free");

  std::vector<VendorStep> steps;
  for (csv::Rows rows(text.substr(header->end), header->separator); rows.next();) {
    const std::uint64_t line = header->lines + rows.line() + 1;
    if (!rows.fits(header->names.size()))
      throw ContentError(
          fmt::format("line {} has {} cells, and the header {}", line, rows.width(), header->names.size()));
    const auto cell = [&](std::string_view name) {
      const std::optional<std::size_t> column = header->find(name);
      return column ? csv::trimmed(rows[*column]) : "";
    };
    const auto time = [&](std::string_view name) {
      // The vendor's sums of doubles can end a little below zero.
      const std::optional<double> micros = cell(name).empty() ? 0 : csv::parse_real(cell(name));
      const std::optional<Nanos> nanos =
          micros > -1 ? communication::scaled(std::max(0.0, micros.value_or(0)), microsecond) : std::nullopt;
      if (!nanos || *nanos > 365 * day)
        throw ContentError(
            fmt::format("line {}: {} \"{}\" is not a time", line, name, cell(name).substr(0, 40)));
      return *nanos;
    };
    // A spreadsheet, or pandas, may have made 13.0 of 13.
    const std::optional<std::int64_t> number = csv::parse_integer(cell("Step"));
    steps.push_back({std::string(cell("Device_id")), number ? std::to_string(*number) : "", time("Computing"),
                     time("Communication(Not Overlapped)"), time("Overlapped"), time("Free"),
                     time("Bubble")});
  }
  return steps;
}

}  // namespace ada::capture
