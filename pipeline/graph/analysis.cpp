#include "pipeline/graph/analysis.hpp"

#include <algorithm>

#include "core/model/error.hpp"
#include "pipeline/graph/row_graph.hpp"
#include "stages/attribute/attribution_store.hpp"
#include "stages/attribute/row_reader.hpp"
#include "stages/attribute/self_time.hpp"
#include "stages/reduce/device_time.hpp"

namespace ada {
namespace {

Analysis& analysis_of(const Recording& recording) {
  static Analysis none;
  return recording.analysis ? *recording.analysis : none;
}

// Attributes and reduces rows beside the sinks that write them.
class Reducer : public Sink {
 public:
  Reducer(const Recording& recording, const Filter& filter, const Budget& budget, bool sketches,
          AttributionStore* store)
      : catalog_(*recording.catalog),
        filter_(filter),
        store_(store),
        builder_(recording.catalog, sketches),
        attributor_(analysis_of(recording).make_attributor(
            {catalog_, filter.window(), budget, [this](auto rows) { reduce(rows); }})) {
    stage = "self time";
    if (catalog_.ranks_device) devices_.emplace(catalog_);
  }

  void take(RowBatch batch, Piece& /*piece*/) override {
    attributor_->add(batch.rows);
    if (!devices_) return;
    for (const Row& row : batch.rows) {
      if (filter_.keeps_all() || filter_.keeps(row)) devices_->add(filter_.clipped(row));
    }
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}

  Profile result() && {
    std::vector<TrackTime> tracks = attributor_->finish();
    Profile profile = std::move(builder_).finish();
    profile.tracks = std::move(tracks);
    if (devices_) profile.device_time = devices_->result();
    if (filter_.options().selects_spans()) profile.unselected_self = self_in_scope_;
    return profile;
  }

 private:
  void reduce(std::span<const Row> rows) {
    if (store_ != nullptr) store_->record(rows);
    if (!filter_.keeps_all()) {
      kept_.clear();
      for (const Row& row : rows) {
        if (filter_.is_in_scope(row) && is_ranked(catalog_, row.event)) self_in_scope_ += row.self_in_window;
        if (filter_.keeps(row)) kept_.push_back(filter_.clipped(row));
      }
      rows = kept_;
    }
    builder_.add(rows);
  }

  const Catalog& catalog_;
  const Filter& filter_;
  AttributionStore* store_;
  ProfileBuilder builder_;
  std::unique_ptr<Attributor> attributor_;
  std::optional<DeviceTimeBuilder> devices_;
  std::vector<Row> kept_;
  Nanos self_in_scope_ = 0;
};

class AnalysisSink : public Sink {
 public:
  explicit AnalysisSink(Analysis& analysis) : analysis_(analysis) { stage = "analysis"; }

  void take(RowBatch batch, Piece& /*piece*/) override { analysis_.add(batch.rows); }
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}

 private:
  Analysis& analysis_;
};

// One pass over a recording's rows. `amend`, if set, may change and remove rows before the sinks get them.
void run_pass(const Recording& recording, const Budget& budget, std::span<Sink* const> sinks,
              std::string_view step, const ProgressHandler& on_progress,
              const std::function<void(std::vector<Row>&)>& amend,
              const std::function<void()>& other_work = {}) {
  // Compressed frames are cut at batches, so their length depends on the recording alone.
  const Catalog& catalog = *recording.catalog;
  const std::size_t row_text =
      96 + catalog.ops.longest() + catalog.events().longest() + catalog.details.longest();
  const std::size_t length = std::clamp<std::size_t>((320 << 10) / row_text, 8, 2048);
  const std::size_t batch_bytes =
      length * (sizeof(Row) + (row_text * std::max<std::size_t>(sinks.size(), 2) / 2));

  RowReader reader(recording.spans, catalog);
  const auto supply = [&](std::vector<Row>& rows) {
    if (!reader.read(rows, length)) return false;
    if (on_progress)
      on_progress(
          {step, static_cast<double>(rows.back().index) / static_cast<double>(recording.spans.size())});
    if (amend) amend(rows);
    return true;
  };
  run_row_graph(supply, sinks, budget.in_flight(batch_bytes), other_work);
}

Profile reduce(Recording& recording, const Filter& filter, const Budget& budget,
               const AnalysisRequest& request, std::vector<Sink*> sinks, AttributionStore* store) {
  Reducer reducer(recording, filter, budget, request.sketches, store);
  const std::string_view step = sinks.empty() ? "analysing" : "writing";
  sinks.push_back(&reducer);
  Analysis& analysis = analysis_of(recording);
  AnalysisSink own_stage(analysis);
  if (analysis.start(filter)) sinks.push_back(&own_stage);
  run_pass(recording, budget, sinks, step, request.on_progress, {}, [&] { analysis.work_beside_rows(); });
  Profile profile = std::move(reducer).result();
  profile.filtered_out = static_cast<std::int64_t>(recording.spans.size()) - profile.spans;
  profile.holds_first_calls =
      recording.holds_first_calls && filter.window().from <= recording.spans.earliest_start();
  analysis.finish(recording, profile);
  return profile;
}

}  // namespace

Filter prepare(Recording& recording, const FilterOptions& options) {
  recording.spans.finish();
  recording.instants.finish();
  recording.link_ends.finish();
  recording.counters.finish();
  if (options.steps && !recording.step_window) {
    throw ContentError(
        "--step needs a capture that has steps",
        "Profile with a schedule, and call prof.step(). For other profiles use --from and --to, or --dump.");
  }
  const Nanos origin = recording.origin.value_or(recording.spans.earliest_start());
  if (recording.timeline) {
    FilterOptions both_sides = options;
    both_sides.side.reset();
    recording.timeline->origin = origin;
    recording.timeline_filter = prepare(*recording.timeline, both_sides);
  }
  return {options, *recording.catalog, origin, recording.step_window.value_or(Window{})};
}

Profile analyse(Recording& recording, const Filter& filter, const Budget& budget,
                const AnalysisRequest& request) {
  analysis_of(recording).prepare(recording, filter);
  if (recording.timeline) {
    analyse(*recording.timeline, *recording.timeline_filter, budget,
            {.row_sinks = request.timeline_sinks, .on_progress = request.on_progress});
  }

  // A filter looks at owners, so it too needs attributed rows.
  if (request.row_sinks.empty() || (!request.attributed_rows && filter.keeps_all())) {
    return reduce(recording, filter, budget, request, request.row_sinks, nullptr);
  }
  AttributionStore store(recording.catalog->tracks.size(), budget);
  Profile profile = reduce(recording, filter, budget, request, {}, &store);
  run_pass(recording, budget, request.row_sinks, "writing", request.on_progress, [&](std::vector<Row>& rows) {
    store.apply(rows);
    if (!filter.keeps_all()) std::erase_if(rows, [&](const Row& row) { return !filter.keeps(row); });
  });
  return profile;
}

}  // namespace ada
