#pragma once

#include <cstdint>
#include <utility>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "grammars/steps/columns.hpp"

namespace ada::step {

// A row for each step, and their average.
class StepTable {
 public:
  StepTable(Columns columns, const Budget& budget)
      : columns_(std::move(columns)), cells_(budget, Budget::Cache::lookups) {}

  void add(const Cells& row) {
    for (const Count cell : row) cells_.push_back(cell);
    ++size_;
  }
  void set_average(Cells row) { average_ = std::move(row); }

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  // From 1 to size(); 0 is the average.
  [[nodiscard]] Cells row(std::int64_t number) const {
    if (number == 0) return average_;
    Cells cells(columns_.names.size());
    const std::size_t first = static_cast<std::size_t>(number - 1) * cells.size();
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = cells_[first + i];
    return cells;
  }

 private:
  Columns columns_;
  SpillArray<Count> cells_;  // row after row
  Cells average_;
  std::int64_t size_ = 0;
};

}  // namespace ada::step
