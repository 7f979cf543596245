#include "sinks/trace/perfetto_sink.hpp"

#include <utility>

#include "sinks/reporters.hpp"
#include "sinks/trace/perfetto_writer.hpp"

namespace ada {
namespace perfetto {
namespace {

class RecordingSink : public Sink {
 public:
  RecordingSink(Trace& trace, const Recording& recording, const Filter& filter, const Budget& budget,
                std::string label)
      : has_timeline_(recording.timeline != nullptr),
        writer_(trace, {.recording = has_timeline_ ? *recording.timeline : recording,
                        .filter = recording.timeline_filter ? *recording.timeline_filter : filter,
                        .budget = budget,
                        .label = std::move(label),
                        .is_timeline = has_timeline_}) {}

  Sink* timeline_sink() override { return has_timeline_ ? &writer_ : nullptr; }
  void take(RowBatch batch, Piece& piece) override {
    if (!has_timeline_) writer_.take(batch, piece);
  }
  void finish(const Profile& profile, const Ranking& ranking) override { writer_.finish(profile, ranking); }

 private:
  bool has_timeline_;
  RecordingWriter writer_;
};

// A trace of one recording, in a file of its own.
class TraceReport : public Sink {
 public:
  explicit TraceReport(const ReportContext& context)
      : trace_({context, "trace", ".pftrace"}),
        sink_(trace_, context.recording, context.filter, context.budget, "") {}

  Sink* timeline_sink() override { return sink_.timeline_sink(); }
  void take(RowBatch batch, Piece& piece) override { sink_.take(batch, piece); }
  void finish(const Profile& profile, const Ranking& ranking) override {
    sink_.finish(profile, ranking);
    trace_.finish();
  }

 private:
  Trace trace_;
  RecordingSink sink_;
};

}  // namespace

std::unique_ptr<Sink> make_sink(Trace& trace, const Recording& recording, const Filter& filter,
                                const Budget& budget, std::string label) {
  return std::make_unique<RecordingSink>(trace, recording, filter, budget, std::move(label));
}

}  // namespace perfetto

std::unique_ptr<Sink> make_perfetto_sink(const ReportContext& context) {
  return std::make_unique<perfetto::TraceReport>(context);
}

}  // namespace ada
