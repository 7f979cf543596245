#include "stages/attribute/attribution_store.hpp"

#include <algorithm>

namespace ada {

AttributionStore::AttributionStore(std::uint64_t rows, std::size_t tracks, std::size_t window,
                                   std::filesystem::path temp_dir)
    : temp_dir_(std::move(temp_dir)),
      window_(std::min<std::uint64_t>(rows, std::max<std::size_t>(window, 2))),
      executions_(tracks, Row{.end = -1}) {}

void AttributionStore::record(std::span<const Row> attributed) {
  for (const Row& row : attributed) {
    const Fact fact{row.self, row.owner, row.depth & 0xFFFFFF, static_cast<std::uint8_t>(row.execution)};
    while (row.index >= window_start_ + window_.size()) slide();
    if (row.index >= window_start_) {
      window_[row.index - window_start_] = fact;
    } else if (file_) {
      file_->write_at(row.index * sizeof fact, std::as_bytes(std::span(&fact, 1)));
    }
  }
}

void AttributionStore::slide() {
  if (!file_) file_ = File::temporary(temp_dir_);
  const std::size_t half = window_.size() / 2;
  file_->write_at(window_start_ * sizeof(Fact), std::as_bytes(std::span(window_).first(half)));
  std::ranges::copy(std::span(window_).subspan(half), window_.begin());
  window_start_ += half;
}

void AttributionStore::apply(std::span<Row> rows) {
  const std::uint64_t first = rows.front().index;
  if (file_ && first < window_start_) {
    loaded_.resize(std::min<std::uint64_t>(rows.size(), window_start_ - first));
    file_->read_at(first * sizeof(Fact), std::as_writable_bytes(std::span(loaded_)));
  }
  for (Row& row : rows) {
    const Fact& fact =
        row.index < window_start_ ? loaded_[row.index - first] : window_[row.index - window_start_];
    row.self = fact.self;
    row.owner = fact.owner;
    row.depth = fact.depth;
    row.execution = static_cast<ExecutionType>(fact.execution);
    row.opens_execution = row.execution != ExecutionType::none;

    Row& execution = executions_[row.track];
    if (row.opens_execution) execution = row;
    if (row.end <= execution.end) row.execution = execution.execution;
  }
}

}  // namespace ada
