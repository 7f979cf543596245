#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "core/model/problems.hpp"
#include "stages/capture/raw/reading/listing.hpp"
#include "stages/capture/raw/reading/problems.hpp"

namespace ada::capture::raw {

// Whole records of one series.
class Piece {
 public:
  [[nodiscard]] const Series& series() const { return *series_; }

  // Reads them, unless cutting them took that. `use` gets the bytes of each, and says whether they were
  // sound. Returns how many were not.
  template <class Use>
  std::int64_t for_each_record(Use use) {
    const Layout& layout = *series_->layout;
    std::int64_t damaged = 0;
    std::string_view rest =
        layout.framing == Framing::fixed ? load() : std::string_view(buffer_.data(), length_);
    if (layout.framing == Framing::fixed) {
      for (; !rest.empty(); rest.remove_prefix(layout.size)) {
        if (!layout.has_magic(rest.data()) || !use(rest.substr(0, layout.size))) ++damaged;
      }
    }
    while (const std::optional<std::string_view> record = next_record(layout.framing, rest)) {
      if (!layout.has_magic(record->data()) || !use(*record)) ++damaged;
    }
    return damaged;
  }

 private:
  friend class PieceCutter;

  std::string_view load();

  const Series* series_ = nullptr;
  std::uint64_t offset_ = 0;
  std::size_t length_ = 0;
  std::string buffer_;
};

// Cuts a series into pieces of about `size` bytes, and counts what is missing from it.
class PieceCutter {
 public:
  PieceCutter(const Series& series, std::size_t size, Problems& problems);

  // Returns false if nothing is left.
  bool next(Piece& piece);

 private:
  // Of fixed records it is a whole number.
  struct Stretch {
    std::uint64_t from;
    std::uint64_t to;
  };

  void find_stretches();
  [[nodiscard]] std::optional<std::uint64_t> first_record_in(const Series::Slice& slice,
                                                             std::uint64_t likeliest) const;
  void end_stretch();

  const Series& series_;
  std::size_t size_;
  Problems& problems_;
  std::deque<Stretch> stretches_;
};

}  // namespace ada::capture::raw
