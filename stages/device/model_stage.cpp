#include "stages/device/model_stage.hpp"

#include <algorithm>
#include <iterator>

#include "stages/advice/model_verdict.hpp"
#include "stages/structure/tables.hpp"

namespace ada {

ModelStage::ModelStage(DeviceAnalysis& analysis, const Budget& budget)
    : analysis_(analysis), budget_(budget) {
  if (analysis.options.iteration_at) iteration_at_.emplace(analysis.options.iteration_at);
}

bool ModelStage::is_mark(std::string_view name) const {
  return iteration_at_ ? iteration_at_->matches(name) : structure::is_known_range(name);
}

std::map<StepNumber, Window> ModelStage::find_iterations() {
  if (analysis_.tasks.size() == 0) return {};
  const DeviceReadOptions& options = analysis_.options;
  TimelineAnalysis* timeline = analysis_.timeline.get();
  const Nanos origin = analysis_.tasks[0].start;
  const Window window{saturating_add(origin, options.filter.from), saturating_add(origin, options.filter.to)};
  finder_.emplace(
      analysis_.index, analysis_.tasks,
      structure::ModelFinder::Setup{
          .ranges = timeline == nullptr ? structure::HostRanges()
                                        : structure::HostRanges{&timeline->marks, timeline->catalog.get()},
          .iteration_at = iteration_at_,
          .choice = {options.filter.steps, window},
          .card = {options.facts.cores, options.peak_tflops}},
      budget_);
  analysis_.work->structure = finder_->structure;

  // The verdict tells of each kind's median, so only its free time is kept apart.
  if (timeline != nullptr) {
    timeline->iteration_kind_at = [model = finder_->structure, own = finder_->device()](int device,
                                                                                        Nanos time) {
      for (const structure::KindSummary& kind : model->kinds) {
        if (device == own && kind.median.start <= time && time < kind.median.end())
          return static_cast<std::int32_t>(kind.kind);
      }
      return GapLabels::none;
    };
  }
  return finder_->outer_iterations;
}

void ModelStage::add_totals(const Filter& filter) {
  if (finder_) finder_->add_totals(filter);
}

void ModelStage::add_free_time() {
  if (!finder_ || !analysis_.timeline) return;
  for (structure::KindSummary& kind : finder_->structure->kinds)
    kind.free_time = analysis_.timeline->free_time_in_iterations(static_cast<std::int32_t>(kind.kind));
}

void ModelStage::add_notes(const DeviceEvidence& evidence, Notes& notes) {
  constexpr std::size_t rows_for_people = 1000;
  if (!finder_) return;
  if (notes.verdict) {
    finder_->structure->verdicts =
        model_verdicts(*finder_->structure, {.rank = evidence.facts.rank,
                                             .names_device = evidence.has_several_devices(),
                                             .has_pattern = iteration_at_.has_value()});
  }
  std::ranges::move(structure::tables_of(finder_->structure, analysis_.work->step_index,
                                         std::max(evidence.top, rows_for_people)),
                    std::back_inserter(notes.tables));
}

}  // namespace ada
