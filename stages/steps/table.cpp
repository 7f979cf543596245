#include "stages/steps/table.hpp"

#include <algorithm>

namespace ada::step {

void StepTable::add(const Cells& row) {
  for (const Count cell : row) cells_.push_back(cell);
  ++size_;
}

Cells StepTable::row(std::int64_t number) const {
  if (number == 0) return average_;
  Cells cells(columns_.names.size());
  const std::size_t first = static_cast<std::size_t>(number - 1) * cells.size();
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = cells_[first + i];
  return cells;
}

}  // namespace ada::step
