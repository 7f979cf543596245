#pragma once

#include <functional>
#include <string>

#include "core/io/budget.hpp"
#include "pipeline/sources/source.hpp"
#include "stages/sort/reader.hpp"

namespace ada {

// The first half of the main path: read blocks → parse (parallel) → take in order.
class Ingest {
 public:
  Ingest(Reader& reader, Budget budget) : reader_(reader), budget_(std::move(budget)) {}

  // Runs the graph until the source ends (true) or has nothing more for now (false). Between calls it holds
  // only an unfinished line. If reading fails, the blocks before the fault are still taken.
  bool drain(Source& source);

  // Called after each block is taken, never twice at once.
  std::function<void()> on_block;

 private:
  struct Slot;

  bool fill(Slot& slot, Source& source);

  Reader& reader_;
  Budget budget_;
  std::string uncut_;
  std::size_t repeated_ = 0;       // of `uncut_`
  std::optional<bool> has_ended_;  // set when this drain() is to stop
};

}  // namespace ada
