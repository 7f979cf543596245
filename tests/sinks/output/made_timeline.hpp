#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/graph/analysis.hpp"
#include "sinks/reporters.hpp"
#include "tests/support/files.hpp"

namespace ada::test {

// A dump with one kernel, from 0 to 1 ns, and a timeline that a test fills.
class MadeTimeline {
 public:
  static constexpr Nanos epoch = 1'700'000'000 * second;
  static constexpr TrackId main_thread = 0;
  static constexpr TrackId queue_thread = 1;
  static constexpr TrackId stream = 2;

  explicit MadeTimeline(const Budget& budget = {}) : space_(budget) {
    const TrackId track = kernels_->add_track({.process = "NPU 0", .title = "Stream 2", .on_device = true});
    const NameId op = kernels_->ops.intern("Ranked");
    const NameId event = kernels_->add_event("AI_CORE", [](auto) { return EventTraits{.on_device = true}; });
    kernels_->ranks_device = true;
    dump.spans.add({epoch, epoch + 1, kernels_->add_kind({.op = op, .owner = op, .event = event}), track});

    catalog_->add_track({.process = "Host", .thread = 7, .title = "Thread 7"});
    catalog_->add_track({.process = "Host", .thread = 8, .title = "Thread 8"});
    catalog_->add_track(
        {.process = "NPU 0", .thread = 2, .title = "Stream 2", .on_device = true, .nests = false});
    catalog_->counters = {{"NPU 0", "MHz"}, {"NPU 0", "Memory"}};
    dump.timeline = std::make_unique<Recording>(space_, catalog_);
  }

  // Times count from `epoch`.
  void span(TrackId track, std::string_view op, Nanos start, Nanos end, std::string_view detail = {},
            const std::vector<Argument>& arguments = {}) {
    const NameId name = catalog_->ops.intern(op);
    const NameId event =
        catalog_->add_event(track == stream ? "AI_CORE" : "cpu_op", [](auto) { return EventTraits{}; });
    const KindId kind = catalog_->add_kind(
        {name, name, event, catalog_->details.intern(detail), catalog_->add_arguments(arguments)});
    dump.timeline->spans.add({epoch + start, epoch + end, kind, track});
  }
  void source(std::uint64_t id, TrackId track, Nanos time) const {
    dump.timeline->link_ends.add({epoch + time, id, track, true});
  }
  void target(std::uint64_t id, TrackId track, Nanos time) const {
    dump.timeline->link_ends.add({epoch + time, id, track, false});
  }
  void sample(std::uint32_t counter, Nanos time, double value) const {
    dump.timeline->counters.add({epoch + time, value, counter});
  }

  // Runs one reporter, and returns its file.
  Path report(std::unique_ptr<Sink> (*make)(const ReportContext&), const ReportOptions& options = {}) {
    const Filter filter = prepare(dump, options.filter);
    Receipt receipt(scratch_.path(), "made");
    ReportFiles files(receipt, {.stem = "made"});
    std::vector<std::string> warnings;
    const ReportContext context{dump, options, filter, "made", files, warnings, 3, space_.budget()};
    const std::unique_ptr<Sink> sink = make(context);
    const AnalysisRequest request{.row_sinks = {sink.get()},
                                  .timeline_sinks = {sink->timeline_sink()},
                                  .attributed_rows = true,
                                  .sketches = true};
    sink->finish(analyse(dump, filter, space_.budget(), request), {});
    files.commit();
    return scratch_ / files.names().at(0);
  }

 private:
  Scratch scratch_;
  SortSpace space_;
  std::shared_ptr<Catalog> kernels_ = std::make_shared<Catalog>();
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();

 public:
  Recording dump{space_, kernels_};
};

}  // namespace ada::test
