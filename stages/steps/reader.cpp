#include "stages/steps/reader.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "grammars/steps/table.hpp"
#include "stages/steps/layout.hpp"
#include "stages/steps/notes.hpp"
#include "stages/steps/problems.hpp"

namespace ada::step {
namespace {

// Makes a recording of a table's rows. A step depends on the one before it, and a slice may end within a
// record, so the grammars get the bytes in order and keep what is unfinished.
class StepReader : public Reader {
 public:
  StepReader(SortSpace& space, RecordingHandler handle, ReaderSetup setup)
      : setup_(std::move(setup)),
        recording_(space, catalog_),
        budget_(space.budget()),
        handle_(std::move(handle)) {
    catalog_->ranks_device = true;
    recording_.problems = setup_.problems;
  }

  Cut cut(std::string_view pending, Flow /*flow*/) override { return {.length = pending.size()}; }
  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return std::make_unique<Bytes>(); }
  void parse(Block block, Batch& batch) const override { dynamic_cast<Bytes&>(batch).bytes = block.text; }

  void take(Batch& batch) override {
    const std::string_view bytes = dynamic_cast<Bytes&>(batch).bytes;
    if (!setup_.origin.is_raw) {
      csv_parser_.feed(bytes);
      return;
    }
    const std::vector<Record>& records = record_parser_.feed(bytes);
    recording_.records += std::ssize(records);
    for (const Record& record : records) assembler_.add(record);
  }

  void finish() override {
    Cells average = setup_.origin.is_raw ? finish_raw_trace() : csv_parser_.finish();
    table_->set_average(std::move(average));
    recording_.notes = notes_of(*table_, setup_.is_filtered);
    if (std::optional<std::string> warning = average_warning(*table_))
      recording_.warnings.push_back(*warning);
    recording_.analysis = std::make_shared<Details>(setup_.origin, table_, targets_.front().kind);
    handle_(recording_);
  }

 private:
  struct Bytes : Batch {
    std::string_view bytes;
  };

  // Where the spans of a phase or a reduce go.
  struct IntervalTarget {
    Interval interval;
    KindId kind;
    TrackId track;
    bool is_reduce;
  };

  // Returns the average step.
  Cells finish_raw_trace() {
    assembler_.finish();
    if (record_parser_.bytes_left_over() > 0) recording_.problems.add(problems::partial_record, 0);
    if (table_) return layout_.average();
    throw ContentError(fmt::format("no complete step in {}", counted(recording_.records, "record")),
                       "A step needs its forward, backward and end points. Profile a whole training step.");
  }

  void add_step(const Columns& columns, const Cells& row, std::uint64_t line) {
    if (!table_) begin_table(columns);
    table_->add(row);
    for (const auto& [interval, kind, track, is_reduce] : targets_) {
      const Count start = row[interval.start];
      const Count end = row[interval.end];
      if (is_reduce && start == 0 && end == 0) continue;  // this step lacks it
      // A point of 0 is missing, except that the first step may begin with the clock.
      const Count earliest = table_->size() == 1 && !is_reduce ? 0 : 1;
      if (start < earliest || end < start || end > forever / nanos_per_count) {
        recording_.problems.add(problems::unplaced_spans, line);
        continue;
      }
      recording_.spans.add({static_cast<Nanos>(start * nanos_per_count),
                            static_cast<Nanos>(end * nanos_per_count), kind, track});
    }
  }

  void begin_table(const Columns& columns) {
    table_ = std::make_shared<StepTable>(columns, budget_);
    const TrackId phases = add_track("Step phases");
    for (const Interval& phase : columns.phases) {
      const std::string& name = columns.names[phase.duration];
      const Phase work = name.starts_with("fp") ? Phase::compute : Phase::other;
      targets_.push_back({phase, add_kind("step", name, name, work), phases, false});
    }
    std::map<std::string_view, TrackId> tracks;
    for (const Interval& reduce : columns.reduces) {
      const std::string& name = columns.names[reduce.duration];
      const std::string_view stream = columns.stream_of(reduce);
      const auto [track, is_new] = tracks.try_emplace(stream);
      if (is_new) track->second = add_track(stream.empty() ? "Reduces" : fmt::format("Stream {}", stream));
      targets_.push_back({reduce, add_kind(name, name, "reduce", Phase::communication), track->second, true});
    }
  }

  KindId add_kind(std::string_view op, std::string_view owner, std::string_view event, Phase phase) {
    const auto traits = [phase](auto) { return EventTraits{.phase = phase, .on_device = true}; };
    return catalog_->add_kind({.op = catalog_->ops.intern(op),
                               .owner = catalog_->ops.intern(owner),
                               .event = catalog_->add_event(event, traits)});
  }

  TrackId add_track(std::string title) {
    return catalog_->add_track({.process = "Device",
                                .thread = std::ssize(catalog_->tracks),
                                .title = std::move(title),
                                .on_device = true,
                                .nests = false});
  }

  ReaderSetup setup_;
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  Recording recording_;
  const Budget& budget_;
  RecordingHandler handle_;
  std::shared_ptr<StepTable> table_;
  std::vector<IntervalTarget> targets_;

  CsvParser csv_parser_{[this](const Columns& columns, const Cells& row, std::uint64_t line) {
    ++recording_.records;
    add_step(columns, row, line);
  }};

  // For a raw trace:
  RecordParser record_parser_;
  Layout layout_{setup_.layout, setup_.point_names, recording_.problems};
  Assembler assembler_{setup_.skips_first_step, recording_.problems, [this](const Step& step) {
                         const Cells& row = layout_.row_of(step);
                         add_step(layout_.columns(), row, 0);
                       }};
};

}  // namespace

std::unique_ptr<Reader> make_reader(SortSpace& space, RecordingHandler handle, ReaderSetup setup) {
  return std::make_unique<StepReader>(space, std::move(handle), std::move(setup));
}

}  // namespace ada::step
