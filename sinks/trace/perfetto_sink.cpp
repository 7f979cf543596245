#include "sinks/trace/perfetto_sink.hpp"

#include <utility>

#include "sinks/reporters.hpp"
#include "sinks/trace/perfetto_writer.hpp"

namespace ada {
namespace perfetto {
namespace {

class DumpSink : public Sink {
 public:
  DumpSink(Trace& trace, const Dump& dump, const Filter& filter, const Budget& budget, std::string label)
      : has_timeline_(dump.timeline != nullptr),
        writer_(trace, {.dump = has_timeline_ ? *dump.timeline : dump,
                        .filter = dump.timeline_filter ? *dump.timeline_filter : filter,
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
  DumpWriter writer_;
};

// A trace of one dump, in a file of its own.
class TraceReport : public Sink {
 public:
  explicit TraceReport(const ReportContext& context)
      : trace_({context, "trace", ".pftrace"}),
        sink_(trace_, context.dump, context.filter, context.budget, "") {}

  Sink* timeline_sink() override { return sink_.timeline_sink(); }
  void take(RowBatch batch, Piece& piece) override { sink_.take(batch, piece); }
  void finish(const Profile& profile, const Ranking& ranking) override {
    sink_.finish(profile, ranking);
    trace_.finish();
  }

 private:
  Trace trace_;
  DumpSink sink_;
};

}  // namespace

std::unique_ptr<Sink> make_sink(Trace& trace, const Dump& dump, const Filter& filter, const Budget& budget,
                                std::string label) {
  return std::make_unique<DumpSink>(trace, dump, filter, budget, std::move(label));
}

}  // namespace perfetto

std::unique_ptr<Sink> make_perfetto_sink(const ReportContext& context) {
  return std::make_unique<perfetto::TraceReport>(context);
}

}  // namespace ada
