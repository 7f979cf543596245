#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>

#include "core/text/text.hpp"
#include "stages/device/notes.hpp"

namespace ada {
namespace {

std::string allocating_op(const std::string& op) { return op.empty() ? "(no op recorded)" : op; }

Table memory_by_op_table(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_peak",
              .title = fmt::format("Tensors at the memory peak of {}, by op", bytes_text(peak.at.allocated)),
              .columns = {{"op", "allocated by", text},
                          {"count", "count", count},
                          {"bytes", "size", bytes},
                          {"share", "share", share}}};
  std::int64_t rest = peak.at.allocated;
  for (const auto& [op, allocations, size] : peak.alive) {
    table.rows.push_back({allocating_op(op), allocations, size, fraction(size, peak.at.allocated)});
    rest -= std::min(rest, size);
  }
  if (rest > 0)
    table.rows.push_back(
        {"(not in the profile, as when allocated before it)", {}, rest, fraction(rest, peak.at.allocated)});
  std::ranges::stable_sort(table.rows, std::greater<>(),
                           [](const Table::Cells& row) { return std::get<std::int64_t>(row[2]); });
  return table;
}

Table largest_tensors_table(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_tensors",
              .title = "Largest recorded tensors at the memory peak",
              .columns = {{"op", "allocated by", text},
                          {"bytes", "size", bytes},
                          {"share", "share", share},
                          {"lifetime_us", "lifetime", time}}};
  for (const auto& [op, size, lifetime] : peak.largest_tensors)
    table.rows.push_back(
        {allocating_op(op), size, fraction(size, peak.at.allocated), optional_cell(lifetime)});
  return table;
}

Table memory_owners_table(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_owners",
              .title = "Device memory of the process, by owner",
              .columns = {{"owner", "owner", text}, {"bytes", "size", bytes}}};
  std::int64_t rest = peak.process_bytes.value_or(0);
  for (const auto& [name, size] : peak.owners) {
    table.rows.push_back({name, size});
    rest -= std::min(rest, size);
  }
  if (rest > 0) table.rows.push_back({"other", rest});
  return table;
}

}  // namespace

std::vector<Table> memory_tables(const MemoryPeak& peak) {
  return {memory_by_op_table(peak), largest_tensors_table(peak), memory_owners_table(peak)};
}

}  // namespace ada
