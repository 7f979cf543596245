#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/io/file.hpp"
#include "core/model/span.hpp"

namespace ada {

// Rows that wait for an execution to end. One execution can hold millions, so they overflow to disk.
class RowBacklog {
 public:
  void add(const Row& row, const std::filesystem::path& temp_dir) {
    rows_.push_back(row);
    if (rows_.size() < page_length) return;
    if (!file_) file_ = std::make_unique<File>(File::temporary(temp_dir));
    file_->write_at(pages_++ * page_length * sizeof(Row), std::as_bytes(std::span(rows_)));
    rows_.clear();
  }

  // Calls `use` with every row, in no order, and forgets them.
  template <class Use>
  void drain(Use use) {
    for (const Row& row : rows_) use(row);
    while (pages_ > 0) {
      rows_.resize(page_length);
      file_->read_at(--pages_ * page_length * sizeof(Row), std::as_writable_bytes(std::span(rows_)));
      for (const Row& row : rows_) use(row);
    }
    rows_.clear();
  }

  [[nodiscard]] std::size_t size() const { return (pages_ * page_length) + rows_.size(); }

 private:
  static constexpr std::size_t page_length = 2048;

  std::vector<Row> rows_;
  std::unique_ptr<File> file_;
  std::size_t pages_ = 0;
};

}  // namespace ada
