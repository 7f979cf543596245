#include "stages/steps/table.hpp"

#include <algorithm>

namespace ada::step {

void StepTable::add(const Cells& row) {
  constexpr std::size_t most_in_memory = (std::size_t{1} << 20) / sizeof(Count);
  if (latest_.size() + row.size() > most_in_memory) {
    if (!file_) file_ = File::temporary(temp_dir_);
    file_->write_at(cells_in_file_ * sizeof(Count), std::as_bytes(std::span(latest_)));
    cells_in_file_ += latest_.size();
    latest_.clear();
  }
  latest_.insert(latest_.end(), row.begin(), row.end());
  ++size_;
}

Cells StepTable::row(std::int64_t number) const {
  if (number == 0) return average_;
  Cells cells(columns_.names.size());
  const std::size_t first = static_cast<std::size_t>(number - 1) * cells.size();
  if (first < cells_in_file_) {
    file_->read_at(first * sizeof(Count), std::as_writable_bytes(std::span(cells)));
  } else {
    std::ranges::copy(std::span(latest_).subspan(first - cells_in_file_, cells.size()), cells.begin());
  }
  return cells;
}

}  // namespace ada::step
