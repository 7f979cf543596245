#include <algorithm>
#include <array>

#include "grammars/capture/timeline_names.hpp"
#include "stages/capture/importers.hpp"
#include "stages/capture/json/processes.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/chrome_trace/event_batch.hpp"

namespace ada::capture {
namespace {

using chrome_trace::Event;
using chrome_trace::EventBatch;
using chrome_trace::RawKind;
using chrome_trace::RawTrace;
using chrome_trace::RecordType;

namespace arg {

enum Place : std::uint8_t {
  stack,
  task_type,
  correlation,
  connection,
  task_model,
  collective_model,
  data_type,
  count,
  peer,
  own_rank,
  size,
  sequence,
  mstx
};
constexpr auto names = std::to_array<std::string_view>(
    {"Call stack", "Task Type", "correlation_id", "connection_id", "Model Id", "model id", "data_type",
     "count", "dst rank", "src rank", "size(Byte)", "Sequence number", "event_type"});

}  // namespace arg

// What the numbers of a span's details are.
namespace fact {

enum Place : std::uint8_t { bytes, peer, flags };
enum Flag : std::uint8_t { in_graph = 1, has_sequence_number = 2, is_mstx_range = 4 };

}  // namespace fact

class AscendDialect : public chrome_trace::Dialect {
 public:
  explicit AscendDialect(const ImportTarget& target) : timeline_(target.timeline), facts_(target.facts) {}

  [[nodiscard]] chrome_trace::Selection selection() const override {
    static constexpr auto flows = std::to_array<std::string_view>({"HostToDevice", "fwdbwd"});
    return {arg::names, flows};
  }

  [[nodiscard]] bool shows(std::string_view name) const override {
    constexpr auto hidden =
        std::to_array<std::string_view>({"Sequence number", "Fwd thread id", "flops", "Thread Id", "Batch Id",
                                         "Total Cycle", "Task Type", "id"});
    return !name.ends_with(" id") && !name.ends_with("_id") && !name.ends_with("ask Id") &&
           !name.ends_with(')') && std::ranges::find(hidden, name) == hidden.end();
  }

  [[nodiscard]] SpanLayer layer_of(std::string_view name, std::string_view category) const override {
    if (category == "python_function") return SpanLayer::python;
    if (category == "cpu_op" || category == "enqueue" || category == "dequeue") return SpanLayer::framework;
    // A kernel may be named like a call, but has no prefix.
    return name.starts_with("AscendCL@") || name.starts_with("Node@") ? cann_layer(name) : SpanLayer::other;
  }

  void add(const Event& event, EventBatch& batch) const override {
    if (event.phase == 'X') {
      add_span(event, batch);
    } else if (event.phase == 's' || event.phase == 'f') {
      const bool is_launch = event.category != "fwdbwd";
      batch.add_flow(event, is_launch ? RecordType::launch : RecordType::forward,
                     is_launch ? RecordType::launched : RecordType::backward);
    }
  }

  std::optional<ContentError> finish(RawTrace& trace) override {
    const Processes processes(trace, facts_.device,
                              [](const RawKind& kind) { return has(kind, fact::is_mstx_range); });
    processes.describe_threads(timeline_);
    for (KindId id = 0; id < trace.kinds.size(); ++id) describe(id, trace, processes);
    if (const std::string_view profiler = processes.profiler(); !profiler.empty()) facts_.profiler = profiler;
    timeline_.summary_name = "Overlap Analysis";
    facts_.names_device = processes.has_devices();
    if (processes.has_ascend_process() || timeline_.recording->records == 0) return std::nullopt;
    return ContentError(
        "this trace is not an Ascend profiler's: no process in it is named Python, CANN or Ascend Hardware",
        "Name a trace_view.json or an msprof_*.json.");
  }

 private:
  static bool has(const RawKind& kind, fact::Flag flag) { return (kind.numbers[fact::flags] & flag) != 0; }

  static void add_span(const Event& event, EventBatch& batch) {
    const chrome_trace::Args& args = event.args;
    chrome_trace::SpanDetails details{.texts = {args.written(arg::task_type)},
                                      .stack = args.written(arg::stack)};
    std::int64_t& flags = details.numbers[fact::flags];
    if (is_given(args.count(arg::task_model)) || is_given(args.count(arg::collective_model)))
      flags |= fact::in_graph;
    if (const std::string_view number = args.written(arg::sequence); !number.empty() && number.front() != '-')
      flags |= fact::has_sequence_number;
    if (const std::string_view type = args.written(arg::mstx); !type.empty() && type != R"("marker")")
      flags |= fact::is_mstx_range;

    // A part's size matters only as far as it tells a payload from a notification, which keeps its kinds few.
    constexpr std::int64_t payload = 5;
    const std::int64_t count = args.count(arg::count);
    const std::int64_t peer = args.count(arg::peer);
    details.numbers[fact::peer] = peer == args.count(arg::own_rank) ? -1 : peer;
    details.numbers[fact::bytes] =
        count >= 0 ? payload_bytes(count, chrome_trace::text_of(args.written(arg::data_type)))
                   : std::min(args.count(arg::size), payload);

    const SharedNames::Id kind = batch.add_span(event, details);
    if (event.category == "enqueue" || event.category == "dequeue")
      batch.add_link(event, kind, event.category == "enqueue" ? RecordType::enqueue : RecordType::dequeue,
                     args.count(arg::correlation));
    if (const std::int64_t id = args.count(arg::connection); is_given(id)) {
      const bool is_on_device = !details.texts[0].empty() || !args.written(arg::collective_model).empty() ||
                                count >= 0 || event.name.starts_with("hcom_");
      batch.add_link(event, kind, is_on_device ? RecordType::connected : RecordType::connection, id);
    }
  }

  void describe(KindId id, const RawTrace& trace, const Processes& processes) {
    const RawKind& kind = trace.kinds[id];
    const std::string_view name = trace.texts[kind.name];
    const bool is_in_graph = has(kind, fact::in_graph);
    switch (processes.of(kind.thread.pid)) {
      case Process::framework:
        timeline_.describe(id, call_of(kind, trace));
        break;
      case Process::cann:
        timeline_.describe(id, cann_call(name));
        break;
      case Process::hardware:
        timeline_.describe(id, stream_task(name, trace.texts[kind.texts[0]], is_in_graph));
        break;
      case Process::communication:
        if (processes.is_group_thread(kind.thread)) {
          timeline_.describe(id, collective_call(name, processes.group_of(kind.thread),
                                                 kind.numbers[fact::bytes], is_in_graph));
        } else {
          timeline_.describe(id,
                             collective_part(name, -1, kind.numbers[fact::peer], kind.numbers[fact::bytes]));
        }
        break;
      case Process::gc:
        timeline_.describe(id, OtherSpan{name, SpanRole::gc_pause});
        break;
      case Process::overlap:
        timeline_.describe(
            id, OtherSpan{name, name == "Computing" ? SpanRole::vendors_computing : SpanRole::other});
        break;
      case Process::other:
        timeline_.describe(id, OtherSpan{name});
    }
  }

  static HostCall call_of(const RawKind& kind, const RawTrace& trace) {
    const std::string_view name = trace.texts[kind.name];
    const std::string_view category = trace.texts[kind.category];
    const std::string_view frame = trace.texts[kind.frame];
    if (has(kind, fact::is_mstx_range)) return mstx_range(name);
    if (category == "python_function") return torch_call(TorchSpan::python_function, name, frame);
    if (category == "enqueue" || category == "dequeue") return queue_call(name, category == "enqueue", frame);
    HostCall call = framework_call(name, has(kind, fact::has_sequence_number), frame);
    if (!category.empty()) call.category = category;
    return call;
  }

  TimelineRecords& timeline_;
  ProfileFacts& facts_;
};

}  // namespace

std::unique_ptr<Importer> make_json_importer(const ImportTarget& target) {
  return chrome_trace::make_importer(std::make_unique<AscendDialect>(target), target);
}

}  // namespace ada::capture
