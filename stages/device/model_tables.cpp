#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "core/text/text.hpp"
#include "stages/device/notes.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

using structure::Efficiency;
using structure::LayerKernel;
using structure::PartTime;
using structure::Structure;
using Unit = Table::Unit;

// Whole, so that a file has all its digits.
Table::Cell count_cell(std::optional<double> figure) {
  constexpr double largest = 9e18;
  return figure && *figure < largest ? Table::Cell(std::int64_t{std::llround(*figure)}) : Table::Cell();
}

Table layer_table(const Structure& model) {
  Table table{.key = "layer",
              .title = "The median layer",
              .columns = {{"pass", "pass", Unit::text, "pass"},
                          {"position", "#", Unit::count, "position"},
                          {"type", "op type", Unit::text, "type"},
                          {"input_shapes", "input shapes", Unit::text, "input_shapes"},
                          {"median_us", "median", Unit::time, "median(us)"},
                          {"share", "share", Unit::share, "share"}}};
  if (const IterationKind kind = model.layer_kind; kind != IterationKind::unknown)
    table.title += fmt::format(" of a {}", kind == IterationKind::mixed ? "mixed batch" : name_of(kind));
  if (model.like_layers < 1)
    table.title += fmt::format(" ({} of the layers run these kernels)", percent_text(model.like_layers));
  std::map<std::string_view, Nanos> totals;
  std::map<std::string_view, std::int64_t> positions;
  for (const LayerKernel& kernel : model.layer) totals[kernel.pass] += kernel.median;
  for (const LayerKernel& kernel : model.layer) {
    table.rows.push_back({kernel.pass, positions[kernel.pass]++, kernel.type, kernel.input_shapes,
                          kernel.median, fraction(kernel.median, totals[kernel.pass])});
  }
  return table;
}

Table families_table(const Structure& model) {
  Table table{.key = "families",
              .title = "By family",
              .columns = {{"family", "family", Unit::text},
                          {"count", "count", Unit::count},
                          {"total_us", "total", Unit::time},
                          {"share", "share", Unit::share}}};
  Nanos all = 0;
  for (const PartTime& family : model.families) all += family.total;
  for (const auto& [name, count, total] : model.families)
    table.rows.push_back({std::string(name), count, total, fraction(total, all)});
  return table;
}

Table efficiency_table(const std::shared_ptr<const Structure>& model, std::size_t top) {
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
  return with_rows(table, model->efficiency.size(), top, "longest", [model](std::size_t i) -> Table::Cells {
    const Efficiency row = model->efficiency[i];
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

std::vector<Table> model_tables(const std::shared_ptr<const Structure>& model, std::size_t top) {
  std::vector<Table> tables{layer_table(*model), families_table(*model), efficiency_table(model, top)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace ada
