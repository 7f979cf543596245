#include "stages/structure/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "core/text/text.hpp"

namespace ada::structure {
namespace {

using Unit = Table::Unit;

// Whole, so that a file has all its digits.
Table::Cell count_cell(std::optional<double> figure) {
  constexpr double largest = 9e18;
  return figure && *figure < largest ? Table::Cell(std::int64_t{std::llround(*figure)}) : Table::Cell();
}

// `row_at` gives each of its `count` rows.
template <class RowAt>
Table with_rows(Table table, std::size_t count, std::size_t most_rows, const RowAt& row_at) {
  for (std::size_t i = 0; i < std::min(count, most_rows); ++i) table.rows.push_back(row_at(i));
  if (count <= most_rows) return table;
  table.title += fmt::format(" (the first {} of {})", fmt::group_digits(most_rows), fmt::group_digits(count));
  table.all_rows = [count, row_at](const Table::RowHandler& handle) {
    for (std::size_t i = 0; i < count; ++i) handle(row_at(i));
  };
  return table;
}

Table layer_table(const Structure& structure) {
  Table table{.key = "layer",
              .title = "The median layer",
              .columns = {{"pass", "pass", Unit::text, "pass"},
                          {"position", "#", Unit::count, "position"},
                          {"type", "op type", Unit::text, "type"},
                          {"input_shapes", "input shapes", Unit::text, "input_shapes"},
                          {"median_us", "median", Unit::time, "median(us)"},
                          {"share", "share", Unit::share, "share"}}};
  if (const IterationKind kind = structure.layer_kind; kind != IterationKind::unknown)
    table.title += fmt::format(" of a {}", kind == IterationKind::mixed ? "mixed batch" : name_of(kind));
  if (structure.like_layers < 1)
    table.title += fmt::format(" ({} of the layers run these kernels)", percent_text(structure.like_layers));
  std::map<std::string_view, Nanos> totals;
  std::map<std::string_view, std::int64_t> positions;
  for (const LayerKernel& kernel : structure.layer) totals[kernel.pass] += kernel.median;
  for (const LayerKernel& kernel : structure.layer) {
    table.rows.push_back({kernel.pass, positions[kernel.pass]++, kernel.type, kernel.input_shapes,
                          kernel.median, fraction(kernel.median, totals[kernel.pass])});
  }
  return table;
}

Table families_table(const Structure& structure) {
  Table table{.key = "families",
              .title = "By family",
              .columns = {{"family", "family", Unit::text},
                          {"count", "count", Unit::count},
                          {"total_us", "total", Unit::time},
                          {"share", "share", Unit::share}}};
  Nanos all = 0;
  for (const PartTime& family : structure.families) all += family.total;
  for (const auto& [name, count, total] : structure.families)
    table.rows.push_back({std::string(name), count, total, fraction(total, all)});
  return table;
}

Table efficiency_table(const std::shared_ptr<const Structure>& structure, std::size_t most_rows) {
  const Table table{.key = "efficiency",
                    .title = "How close to the hardware",
                    .columns = {{"type", "op type", Unit::text, "type"},
                                {"input_shapes", "input shapes", Unit::text, "input_shapes"},
                                {"data_type", "data type", Unit::text, "data_type"},
                                {"count", "count", Unit::count, "count"},
                                {"total_us", "total", Unit::time, "total(us)"},
                                {"flops", "", Unit::count, "flops"},
                                {"tflops", "TFLOPS", Unit::number, "TFLOPS"},
                                {"of_peak", "of peak", Unit::share, "of_peak"},
                                {"bytes", "", Unit::bytes, "bytes"},
                                {"gb_per_s", "GB/s", Unit::number, "GB/s"}}};
  return with_rows(table, structure->efficiency.size(), most_rows,
                   [structure](std::size_t i) -> Table::Cells {
                     const Efficiency row = structure->efficiency[i];
                     return {std::string(row.type),
                             std::string(row.input_shapes),
                             std::string(row.data_type),
                             row.count,
                             row.total,
                             count_cell(row.flops),
                             optional_cell(row.tflops()),
                             optional_cell(row.of_peak()),
                             count_cell(row.bytes),
                             optional_cell(row.gigabytes_per_second())};
                   });
}

}  // namespace

std::vector<Table> tables_of(const std::shared_ptr<const Structure>& structure, std::size_t most_rows) {
  std::vector<Table> tables;
  tables.push_back(layer_table(*structure));
  tables.push_back(families_table(*structure));
  tables.push_back(efficiency_table(structure, most_rows));
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace ada::structure
