#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stages/sort/span_space.hpp"

namespace ada {

// Spans in report order, in memory or in the spill file. Never empty.
struct Run {
  Span first;
  Nanos last_start;
  std::uint64_t length;
  std::uint64_t position;  // in the spill file, if `spans` is empty
  std::vector<Span> spans;
};

// Merges runs into report order; of equal spans, that of the later run comes first. Runs barely overlap, so
// one is opened only when the merge reaches it, and spans are handed out in long stretches without a copy.
class RunMerger {
 public:
  RunMerger(std::span<const Run> runs, const SpillFile* file, std::size_t read_length);

  // Up to `most` spans, valid until the next call. Empty at the end.
  std::span<const Span> next(std::size_t most);

  // The largest number of these runs that a merge has open at once.
  static std::size_t overlap(std::span<const Run> runs);

 private:
  struct Cursor {
    const Run* run;
    std::span<const Span> ahead;  // loaded and not yet handed out
    std::uint64_t loaded = 0;
    std::vector<Span> buffer;
  };

  bool load(Cursor& cursor) const;
  void open_next_run();

  const SpillFile* file_;
  std::size_t read_length_;
  std::vector<const Run*> waiting_;  // the earliest last
  std::vector<Cursor> open_;         // a heap, but for the last one if `last_was_read_`
  bool last_was_read_ = false;
};

}  // namespace ada
