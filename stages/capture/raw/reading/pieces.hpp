#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "core/model/problems.hpp"
#include "stages/capture/raw/reading/listing.hpp"
#include "stages/capture/raw/reading/problems.hpp"

namespace ada::capture::raw {

struct Damage {
  std::int64_t records = 0;
  std::int64_t bytes = 0;

  void add(std::size_t size) {
    ++records;
    bytes += static_cast<std::int64_t>(size);
  }
  void operator+=(const Damage& more) {
    records += more.records;
    bytes += more.bytes;
  }
  [[nodiscard]] Problem problem(const ProblemKind& kind, const Series& series) const;
};

// Whole records of one series.
class Piece {
 public:
  [[nodiscard]] const Series& series() const { return *series_; }

  // Reads them, unless cutting them took that. `use` gets the bytes of each, and says whether they are
  // valid. Returns those that are not.
  template <class Use>
  Damage for_each_record(Use use) {
    const Layout& layout = *series_->layout;
    Damage damaged;
    std::string_view rest =
        layout.framing == Framing::fixed ? load() : std::string_view(buffer_.data(), length_);
    if (layout.framing == Framing::fixed) {
      for (; !rest.empty(); rest.remove_prefix(layout.size)) {
        if (!layout.has_magic(rest.data()) || !use(rest.substr(0, layout.size))) damaged.add(layout.size);
      }
    }
    while (const std::optional<std::string_view> record = next_record(layout.framing, rest)) {
      if (!use(*record)) damaged.add(record->size());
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

// Cuts a series into pieces of about `size` bytes, and counts what lies between its whole records.
class PieceCutter {
 public:
  PieceCutter(const Series& series, std::size_t size, Problems& problems);

  // Returns false if nothing is left, and then adds the problems.
  bool next(Piece& piece);

 private:
  // Has no gap. With fixed records, it holds a whole number of them.
  struct ByteRange {
    std::uint64_t from;
    std::uint64_t to;
  };

  void find_ranges();
  [[nodiscard]] std::optional<std::uint64_t> first_record_in(const Series::Slice& slice,
                                                             std::uint64_t likeliest) const;
  void end_range();
  void skip_damage(ByteRange& range);

  const Series& series_;
  std::size_t size_;
  Problems& problems_;
  std::deque<ByteRange> ranges_;
  Damage cut_;
  Damage damaged_;
};

}  // namespace ada::capture::raw
