#include "pipeline/graph/analysis.hpp"

#include <algorithm>

#include "pipeline/graph/row_graph.hpp"
#include "stages/attribute/attribution_store.hpp"
#include "stages/attribute/row_reader.hpp"
#include "stages/attribute/self_time.hpp"

namespace ada {
namespace {

// Attributes and reduces rows beside the sinks that write them.
class Reducer : public Sink {
 public:
  Reducer(const Dump& dump, const Filter& filter, const Budget& budget, bool sketches,
          AttributionStore* facts)
      : filter_(filter),
        facts_(facts),
        builder_(dump.catalog, sketches),
        sweep_(*dump.catalog, filter.window(), budget.temp_dir, [this](auto rows) { reduce(rows); }) {}

  void take(RowBatch batch, Piece& /*piece*/) override { sweep_.add(batch.rows); }
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}

  Profile result() && {
    std::vector<TrackTime> tracks = sweep_.finish();
    Profile profile = std::move(builder_).finish();
    profile.tracks = std::move(tracks);
    return profile;
  }

 private:
  void reduce(std::span<const Row> rows) {
    if (facts_ != nullptr) facts_->record(rows);
    if (!filter_.keeps_all()) {
      kept_.clear();
      std::ranges::copy_if(rows, std::back_inserter(kept_),
                           [this](const Row& row) { return filter_.keeps(row); });
      rows = kept_;
    }
    builder_.add(rows);
  }

  const Filter& filter_;
  AttributionStore* facts_;
  ProfileBuilder builder_;
  SelfTimeSweep sweep_;
  std::vector<Row> kept_;
};

// One pass over a dump's rows. `amend`, if set, may change and remove rows before the sinks get them.
void run_pass(const Dump& dump, const Budget& budget, std::span<Sink* const> sinks, std::string_view step,
              const ProgressHandler& on_progress, const std::function<void(std::vector<Row>&)>& amend = {}) {
  // Compressed frames are cut at batches, so their length depends on the dump alone.
  const Catalog& catalog = *dump.catalog;
  const std::size_t row_text =
      96 + catalog.ops.longest() + catalog.events().longest() + catalog.details.longest();
  const std::size_t length = std::clamp<std::size_t>((320 << 10) / row_text, 8, 2048);
  const std::size_t batch_bytes =
      length * (sizeof(Row) + (row_text * std::max<std::size_t>(sinks.size(), 2) / 2));

  RowReader reader(dump.spans, catalog);
  const auto supply = [&](std::vector<Row>& rows) {
    if (!reader.read(rows, length)) return false;
    if (on_progress)
      on_progress({step, static_cast<double>(rows.back().index) / static_cast<double>(dump.spans.size())});
    if (amend) amend(rows);
    return true;
  };
  run_row_graph(supply, sinks, budget.in_flight(batch_bytes));
}

Profile reduce(const Dump& dump, const Filter& filter, const Budget& budget, const AnalysisRequest& request,
               std::vector<Sink*> sinks, AttributionStore* facts) {
  Reducer reducer(dump, filter, budget, request.sketches, facts);
  const std::string_view step = sinks.empty() ? "analysing" : "writing";
  sinks.push_back(&reducer);
  run_pass(dump, budget, sinks, step, request.on_progress);
  Profile profile = std::move(reducer).result();
  profile.filtered_out = static_cast<std::int64_t>(dump.spans.size()) - profile.spans;
  return profile;
}

}  // namespace

Filter prepare(Dump& dump, const FilterOptions& options) {
  dump.spans.finish();
  dump.instants.finish();
  return {options, *dump.catalog, dump.spans.earliest_start()};
}

Profile analyse(Dump& dump, const Filter& filter, const Budget& budget, const AnalysisRequest& request) {
  // A filter looks at owners, so it too needs attributed rows.
  if (request.row_sinks.empty() || (!request.attributed_rows && filter.keeps_all())) {
    return reduce(dump, filter, budget, request, request.row_sinks, nullptr);
  }
  AttributionStore facts(dump.spans.size(), dump.catalog->tracks.size(), 4 * budget.run_length,
                         budget.temp_dir);
  Profile profile = reduce(dump, filter, budget, request, {}, &facts);
  run_pass(dump, budget, request.row_sinks, "writing", request.on_progress, [&](std::vector<Row>& rows) {
    facts.apply(rows);
    if (!filter.keeps_all()) std::erase_if(rows, [&](const Row& row) { return !filter.keeps(row); });
  });
  return profile;
}

}  // namespace ada
