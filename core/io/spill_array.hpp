#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_file.hpp"

namespace ada {

// An array of any length in bounded memory: the pages in use are cached, and the others lie in a spill file.
// It is quick when neighbours are used together. Even reading is for one thread at a time.
template <class Record>
class SpillArray {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  SpillArray(std::filesystem::path temp_dir, std::size_t memory)
      : temp_dir_(std::move(temp_dir)),
        page_length_(
            std::bit_floor(std::max<std::size_t>(1, std::min(memory / 2, page_bytes) / sizeof(Record)))),
        pages_(std::bit_floor(std::max<std::size_t>(2, memory / sizeof(Record) / page_length_))) {}

  SpillArray(const Budget& budget, Budget::Cache cache)
      : SpillArray(budget.temp_dir, budget.bytes_for(cache)) {}

  // One that was never set is all zero bytes.
  [[nodiscard, gnu::always_inline]] Record operator[](std::uint64_t index) const {
    const Page& page = page_of(index);
    return page.records[index - page.first];
  }

  // The array grows to hold it.
  void set(std::uint64_t index, const Record& record) {
    Page& page = page_of(index);
    page.records[index - page.first] = record;
    page.is_changed = true;
    size_ = std::max(size_, index + 1);
  }

  void push_back(const Record& record) { set(size_, record); }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  // A range of copies of the records.
  [[nodiscard]] auto all() const {
    return std::views::iota(std::int64_t{0}, static_cast<std::int64_t>(size_)) |
           std::views::transform(
               [this](std::int64_t index) { return (*this)[static_cast<std::uint64_t>(index)]; });
  }

 private:
  static constexpr std::size_t page_bytes = 32 << 10;

  struct Page {
    std::uint64_t first = ~std::uint64_t{0};
    bool is_changed = false;
    std::vector<Record> records;
  };

  [[gnu::always_inline]] Page& page_of(std::uint64_t index) const {
    return latest_->first == (index & ~(page_length_ - 1)) ? *latest_ : other_page_of(index);
  }

  [[gnu::noinline]] Page& other_page_of(std::uint64_t index) const {
    latest_ = &pages_[(index >> std::countr_zero(page_length_)) & (pages_.size() - 1)];
    if (const std::uint64_t first = index & ~(page_length_ - 1); latest_->first != first)
      turn_to(*latest_, first);
    return *latest_;
  }

  void turn_to(Page& page, std::uint64_t first) const {
    if (page.is_changed) {
      if (!file_) file_ = std::make_unique<PageFile>(temp_dir_);
      file_->write(page.first * sizeof(Record), std::as_bytes(std::span(page.records)));
    }
    page.is_changed = false;
    page.first = first;
    page.records.resize(page_length_);
    if (file_ && first * sizeof(Record) < file_->size()) {
      file_->read(first * sizeof(Record), std::as_writable_bytes(std::span(page.records)));
    } else {
      std::ranges::fill(std::as_writable_bytes(std::span(page.records)), std::byte{});
    }
  }

  std::filesystem::path temp_dir_;
  std::size_t page_length_;  // a power of two, as is the number of pages
  mutable std::vector<Page> pages_;
  mutable Page* latest_ = pages_.data();
  mutable std::unique_ptr<PageFile> file_;
  std::uint64_t size_ = 0;
};

}  // namespace ada
