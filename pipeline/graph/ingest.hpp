#pragma once

#include <functional>
#include <string>

#include "core/io/budget.hpp"
#include "pipeline/sources/source.hpp"
#include "stages/model/reader.hpp"

namespace ada {

// The first half of the main path: read blocks → parse (parallel) → take in order.
class Ingest {
 public:
  // What is left between two calls of drain(): an unfinished line.
  struct Rest {
    std::string text;
    std::size_t repeated = 0;  // see Block
  };

  Ingest(Reader& reader, Budget budget) : reader_(reader), budget_(std::move(budget)) {}

  // Runs the graph until the source ends (true) or has nothing more for now (false).
  // If reading or parsing fails, the blocks before the fault are still taken.
  bool drain(Source& source);

  // Runs the graph over all batches that the reader plans.
  void drain_planned();

  // Called after each block is taken, never twice at once.
  std::function<void()> on_block;
  // May be moved to another Ingest, which then reads on from here.
  Rest rest;

 private:
  struct Slot;

  bool run(const std::function<bool(Slot&)>& supply);
  bool fill(Slot& slot, Source& source);

  Reader& reader_;
  Budget budget_;
  std::optional<bool> has_ended_;  // set when this drain() is to stop
};

}  // namespace ada
