#include "stages/device/notes.hpp"

#include <algorithm>
#include <iterator>

#include "stages/advice/advice.hpp"
#include "stages/advice/findings.hpp"
#include "stages/advice/verdict.hpp"
#include "stages/memory/memory_notes.hpp"

namespace ada {

Notes notes_of(const DeviceEvidence& evidence) {
  Notes notes{.findings = device_findings(evidence),
              .tables = {step_table(evidence)},
              .file_tables = {op_statistic_table(evidence)},
              .charts = step_charts(*evidence.work),
              .replaces_owners = evidence.index.catalog->ranks_device};
  if (notes.replaces_owners) notes.verdict = device_verdict(evidence);
  std::ranges::move(advice_of(evidence), std::back_inserter(notes.findings));
  std::ranges::move(gap_findings(evidence), std::back_inserter(notes.findings));
  std::ranges::move(evidence.producer.missing_settings(evidence), std::back_inserter(notes.findings));
  if (evidence.timeline != nullptr)
    std::ranges::move(timeline_tables(evidence), std::back_inserter(notes.tables));
  std::ranges::move(kernel_tables(evidence), std::back_inserter(notes.tables));
  if (evidence.memory != nullptr)
    std::ranges::move(memory_tables(*evidence.memory), std::back_inserter(notes.tables));
  return notes;
}

}  // namespace ada
