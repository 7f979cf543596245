#pragma once

#include <optional>
#include <string>

#include "stages/breakdown/breakdown.hpp"
#include "stages/model/step_index.hpp"

namespace ada {

// What the summary says beyond the breakdown's own figures.
struct SummarySubject {
  const structure::Structure* model;  // may be null
  const StepIndex& steps;
  std::optional<int> rank;
  bool has_window = false;   // from --from or --to
  bool has_pattern = false;  // from --iteration-at
  bool has_lost_tasks = false;
  Nanos in_unseen_graphs = 0;
};

BreakdownSummary summary_of(const TimeBreakdown& breakdown, const SummarySubject& subject);

// The summary's headline with the times of the whole window.
Verdict verdict_of(const TimeBreakdown& breakdown, const SummarySubject& subject);

// The name of a category in words: "waiting for the host".
std::string_view label_of(TimePart part, std::string_view name);

// 1,710, 17.1 and 0.171.
std::string rate_text(double rate);

}  // namespace ada
