#include "stages/capture/raw/reading/pieces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/model/limits.hpp"

namespace ada::capture::raw {

Problem Damage::problem(const ProblemKind& kind, const Series& series) const {
  return file_problem(kind, records, series.layout->content, series.name,
                      fmt::format("loses {} of {} bytes", bytes, series.size()));
}

std::string_view Piece::load() {
  if (buffer_.size() < length_) buffer_.resize(length_);
  series_->read(offset_, {buffer_.data(), length_});
  return {buffer_.data(), length_};
}

PieceCutter::PieceCutter(const Series& series, std::size_t size, Problems& problems)
    : series_(series), size_(size), problems_(problems) {
  if (series.layout->framing == Framing::fixed) {
    find_ranges();
    return;
  }
  for (const Series::Slice& slice : series.slices) {
    if (!slice.follows) ranges_.push_back({slice.offset, 0});
    ranges_.back().to = slice.offset + slice.size;
  }
}

// Records run on from slice to slice. Where one was deleted or cut, the magic numbers show where they go on.
void PieceCutter::find_ranges() {
  const std::size_t record = series_.layout->size;
  bool is_open = false;
  for (const Series::Slice& slice : series_.slices) {
    const bool follows = is_open && slice.follows;
    const std::uint64_t by_end = slice.number == 0 ? 0 : (series_.size() - slice.offset) % record;
    const std::uint64_t expected =
        follows ? (record - ((slice.offset - ranges_.back().from) % record)) % record : by_end;
    const std::optional<std::uint64_t> first = first_record_in(slice, expected);
    if (!follows || first != expected) {
      if (is_open) end_range();
      if (first) ranges_.push_back({slice.offset + *first, 0});
      if (first > 0) cut_.add(first.value_or(0));
      if (!first)
        damaged_ += {static_cast<std::int64_t>(slice.size / record), static_cast<std::int64_t>(slice.size)};
    }
    is_open = first.has_value();
    if (is_open) ranges_.back().to = std::max(ranges_.back().from, slice.offset + slice.size);
  }
  if (is_open) end_range();
  if (ranges_.empty()) {
    throw needs_export(fmt::format("{} does not have the records of {} bytes that ada-pa knows",
                                   series_.slices.front().path.filename().string(), record));
  }
}

std::optional<std::uint64_t> PieceCutter::first_record_in(const Series::Slice& slice,
                                                          std::uint64_t likeliest) const {
  const Layout& layout = *series_.layout;
  if (layout.magic == 0 || slice.size < layout.size) return likeliest;
  std::string head(std::min<std::uint64_t>(slice.size, 16 * layout.size), '\0');
  series_.read(slice.offset, head);
  const auto begins_at = [&](std::uint64_t at) {
    return begins_with_record(layout, std::string_view(head).substr(at));
  };
  if (begins_at(likeliest)) return likeliest;
  for (std::uint64_t at = 0; at < layout.size; ++at) {
    if (begins_at(at)) return at;
  }
  return std::nullopt;
}

void PieceCutter::end_range() {
  ByteRange& range = ranges_.back();
  const std::uint64_t rest = (range.to - range.from) % series_.layout->size;
  range.to -= rest;
  if (rest > 0) cut_.add(rest);
}

// Moves on to the next valid record. The windows overlap, so that none is missed on their borders.
void PieceCutter::skip_damage(ByteRange& range) {
  constexpr std::size_t window = 256 << 10;
  const std::uint64_t from = range.from++;
  for (std::string bytes; range.from < range.to;) {
    bytes.resize(std::min<std::uint64_t>(window, range.to - range.from));
    series_.read(range.from, bytes);
    const bool is_end = range.from + bytes.size() == range.to;
    const std::size_t line_end = bytes.find('\n');
    const std::optional<std::size_t> next_line =
        line_end == std::string::npos ? std::nullopt : std::optional(line_end + 1);
    const std::optional<std::size_t> found =
        series_.layout->framing == Framing::lines ? next_line : find_record(*series_.layout, bytes, is_end);
    range.from += found.value_or(is_end ? bytes.size() : window / 2);
    if (found) break;
  }
  (range.from == range.to ? cut_ : damaged_).add(range.from - from);
}

bool PieceCutter::next(Piece& piece) {
  const Layout& layout = *series_.layout;
  piece.series_ = &series_;
  while (!ranges_.empty()) {
    ByteRange& range = ranges_.front();
    const std::uint64_t left = range.to - range.from;
    if (left == 0) {
      ranges_.pop_front();
      continue;
    }
    piece.offset_ = range.from;
    if (layout.framing == Framing::fixed) {
      piece.length_ =
          std::min<std::uint64_t>(left, std::max<std::size_t>(1, size_ / layout.size) * layout.size);
    } else {
      const std::size_t longest = limits::event_length.most;
      for (const std::size_t size : {std::min(size_, longest), longest}) {
        piece.length_ = std::min<std::uint64_t>(left, size);
        piece.length_ = whole_length(layout, piece.load());
        if (piece.length_ > 0) break;
      }
    }
    range.from += piece.length_;
    if (piece.length_ > 0) return true;
    skip_damage(range);
  }
  problems_.add(std::exchange(cut_, {}).problem(cut_records, series_));
  problems_.add(std::exchange(damaged_, {}).problem(damaged_records, series_));
  return false;
}

}  // namespace ada::capture::raw
