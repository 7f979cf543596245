#include "stages/capture/notes.hpp"

#include <algorithm>
#include <iterator>

namespace ada::capture {

Notes notes_of(const Evidence& evidence) {
  Notes notes{.findings = kernel_findings(evidence),
              .tables = {step_table(evidence)},
              .file_tables = {op_statistic_table(evidence)},
              .charts = step_charts(*evidence.work),
              .replaces_owners = evidence.index.catalog->ranks_device};
  if (notes.replaces_owners) notes.verdict = capture_verdict(evidence);
  std::ranges::move(advice_of(evidence), std::back_inserter(notes.findings));
  std::ranges::move(missing_settings(evidence), std::back_inserter(notes.findings));
  if (evidence.timeline != nullptr)
    std::ranges::move(timeline_tables(evidence), std::back_inserter(notes.tables));
  std::ranges::move(kernel_tables(evidence), std::back_inserter(notes.tables));
  if (evidence.memory != nullptr) notes.tables.push_back(memory_table(*evidence.memory));
  return notes;
}

}  // namespace ada::capture
