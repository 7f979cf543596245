#pragma once

#include <functional>
#include <span>

#include "core/io/budget.hpp"
#include "sinks/output/sink.hpp"

namespace ada {

// How far a long step has come.
struct Progress {
  std::string_view step;        // "reading", "analysing" or "writing"
  std::optional<double> share;  // unknown for a pipe
  std::uint64_t bytes = 0;      // read so far
};
using ProgressHandler = std::function<void(const Progress&)>;

struct AnalysisRequest {
  std::vector<Sink*> row_sinks;       // the caller finishes them
  std::vector<Sink*> timeline_sinks;  // likewise, for the rows of Recording::timeline
  bool attributed_rows = false;
  bool sketches = false;
  ProgressHandler on_progress;
};

// Reduces a recording's spans, and feeds its rows to the sinks and to its own analysis on the way.
Profile analyse(Recording& recording, const Filter& filter, const Budget& budget,
                const AnalysisRequest& request = {});

// Sorts what is left to sort, as a filter counts from the first span. Also sets Recording::timeline_filter.
Filter prepare(Recording& recording, const FilterOptions& options);

}  // namespace ada
