#include "stages/gpu/importer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "grammars/common/torch_names.hpp"
#include "grammars/gpu/matmul_operands.hpp"
#include "grammars/gpu/names.hpp"
#include "stages/chrome_trace/event_batch.hpp"
#include "stages/gpu/allocations.hpp"
#include "stages/gpu/kernels.hpp"

namespace ada::gpu {
namespace {

using chrome_trace::Event;
using chrome_trace::EventBatch;
using chrome_trace::Record;
using chrome_trace::RecordType;

constexpr ProblemKind untimed_tasks{
    "untimed_tasks", "the profiler recorded no time for these kernels or copies, so they are left out",
    Loss::device};

namespace arg {

enum Place : std::uint8_t {
  correlation,
  device,
  stream,
  dims,
  types,
  collective,
  elements,
  dtype,
  group,
  allocated,
  reserved,
  bytes,
  address,
  memory_device,
  device_type
};
constexpr auto names = std::to_array<std::string_view>(
    {"correlation", "device", "stream", "Input Dims", "Input type", "Collective name", "In msg nelems",
     "dtype", "Process Group Name", "Total Allocated", "Total Reserved", "Bytes", "Addr", "Device Id",
     "Device Type"});

}  // namespace arg

enum class Category : std::uint8_t { op, annotation, python_function, call, kernel, copy, unwanted };

// The capitalised ones are those of PyTorch before 1.12.
Category category_of(std::string_view name) {
  using enum Category;
  if (name == "cpu_op" || name == "Operator") return op;
  if (name == "python_function") return python_function;
  if (name == "cuda_runtime" || name == "cuda_driver" || name == "Runtime") return call;
  if (name == "kernel" || name == "Kernel") return kernel;
  if (name == "gpu_memcpy" || name == "gpu_memset" || name == "Memcpy" || name == "Memset") return copy;
  return name == "user_annotation" ? annotation : unwanted;
}

// The detail of a custom record. An allocation needs two records.
enum class Custom : std::uint8_t {
  call,
  replay,
  matmul_op,
  kernel,
  untimed_task,
  memory_totals,
  memory_change
};

void add_custom(EventBatch& batch, Custom what, SharedNames::Id kind, Nanos start, std::int64_t second,
                std::int64_t value) {
  batch.records.push_back({start, second, value, kind, RecordType::custom, static_cast<std::uint8_t>(what)});
}

class KinetoDialect : public chrome_trace::Dialect {
 public:
  explicit KinetoDialect(const ImportTarget& target)
      : target_(target), kernels_(target.space), memory_changes_(target.space) {}

  [[nodiscard]] chrome_trace::Selection selection() const override {
    static constexpr auto flows = std::to_array<std::string_view>({"fwdbwd"});
    return {arg::names, flows};
  }

  [[nodiscard]] bool shows(std::string_view name) const override {
    constexpr auto shown = std::to_array<std::string_view>(
        {"Input Dims", "Input type", "grid", "block", "In msg nelems", "dtype"});
    return std::ranges::find(shown, name) != shown.end();
  }

  [[nodiscard]] SpanLayer layer_of(std::string_view /*name*/, std::string_view category) const override {
    const Category known = category_of(category);
    if (known == Category::python_function) return SpanLayer::python;
    if (known == Category::op || known == Category::annotation) return SpanLayer::framework;
    return known == Category::call ? SpanLayer::runtime : SpanLayer::other;
  }

  [[nodiscard]] bool lists_outer_spans_first() const override { return true; }

  void add(const Event& event, EventBatch& batch) const override {
    if (event.phase == 'X') {
      add_span(event, batch);
    } else if (event.phase == 's' || event.phase == 'f') {
      batch.add_flow(event, RecordType::forward, RecordType::backward);
    } else if (event.name == "[memory]" && event.args.count(arg::device_type) > 0) {
      add_memory(event, batch);
    }
  }

  void take(const Record& record, KindId kind, const chrome_trace::RawTrace& trace) override {
    const auto device = static_cast<std::int32_t>(trace.kinds[kind].numbers[detail::device]);
    switch (static_cast<Custom>(record.detail)) {
      case Custom::call:
      case Custom::replay:
        kernels_.add_call(record.start, record.value, kind,
                          static_cast<Custom>(record.detail) == Custom::replay);
        break;
      case Custom::matmul_op:
        kernels_.add_matmul_op(record.start, record.end, kind);
        break;
      case Custom::untimed_task:
        target_.recording.problems.add(untimed_tasks, 0);
        break;
      case Custom::kernel:
        kernels_.add({record.start, record.end, record.value, kind});
        break;
      case Custom::memory_totals:
        target_.memory.add_record(device, {record.start, record.end, record.value});
        break;
      case Custom::memory_change:
        memory_changes_.add(
            {record.start, record.value, record.end, target_.timeline.facts[kind].thread, device});
    }
  }

  void take_key(std::string_view key, std::string_view value) override {
    read_trace_metadata(key, value, target_);
  }

  std::optional<ContentError> finish(chrome_trace::RawTrace& trace) override {
    TimelineRecords& timeline = target_.timeline;
    for (const auto& [key, place] : trace.threads) timeline.threads[place] = TimelineThread::on_host(key.tid);
    for (KindId id = 0; id < trace.kinds.size(); ++id) describe(id, trace);
    for (auto& [process, name] : timeline.counters) process.name = "Host";
    kernels_.release(trace, timeline);
    add_allocations(memory_changes_, timeline, target_.memory);
    return std::nullopt;
  }

 private:
  static void add_span(const Event& event, EventBatch& batch) {
    const chrome_trace::Args& args = event.args;
    const Category category = category_of(event.category);
    if (category == Category::unwanted) return;
    if (category == Category::kernel || category == Category::copy) {
      add_task(event, category == Category::kernel, batch);
    } else if (category == Category::op && is_matmul_op(event.name)) {
      const SharedNames::Id kind =
          batch.add_span(event, {.texts = {args.written(arg::dims), args.written(arg::types)}});
      add_custom(batch, Custom::matmul_op, kind, event.start, event.start + event.duration, 0);
    } else {
      const SharedNames::Id kind = batch.add_span(event, {});
      const std::int64_t correlation =
          category == Category::call ? args.count(arg::correlation) : chrome_trace::absent;
      batch.add_link(event, kind, RecordType::launch, correlation);
      if (correlation >= 0)
        add_custom(batch,
                   event.name.find("GraphLaunch") == std::string_view::npos ? Custom::call : Custom::replay,
                   kind, event.start, 0, correlation);
    }
  }

  static void add_task(const Event& event, bool is_kernel, EventBatch& batch) {
    constexpr std::int64_t most_devices = 1 << 16;
    const chrome_trace::Args& args = event.args;
    const std::int64_t device = args.count(arg::device);
    const std::int64_t stream = args.count(arg::stream);
    const std::int64_t elements = args.count(arg::elements);
    const std::int64_t size =
        elements < 0 ? 0 : element_bytes(chrome_trace::text_of(args.written(arg::dtype)));
    const chrome_trace::SpanDetails details{
        .numbers = {(device >= 0 ? device : event.pid) % most_devices, stream >= 0 ? stream : event.tid,
                    size > 0 && elements < forever / size ? elements * size : -1},
        .texts = {args.written(arg::collective), args.written(arg::group)}};
    // CUPTI writes zeros if it could not time a task.
    if (event.start == 0 && event.duration == 0) {
      add_custom(batch, Custom::untimed_task, batch.kind_key(event, details), 0, 0, 0);
      return;
    }
    if (!is_kernel) {
      batch.add_link(event, batch.add_span(event, details), RecordType::launched,
                     args.count(arg::correlation));
      return;
    }
    const SharedNames::Id kind = batch.kind_key(event, details);
    add_custom(batch, Custom::kernel, kind, event.start, event.start + event.duration,
               args.count(arg::correlation));
  }

  static void add_memory(const Event& event, EventBatch& batch) {
    const chrome_trace::Args& args = event.args;
    const SharedNames::Id kind =
        batch.kind_key(event, {.numbers = {std::max<std::int64_t>(0, args.count(arg::memory_device))}});
    const std::string_view written = args.written(arg::bytes);
    std::int64_t bytes = 0;
    std::from_chars(written.data(), written.data() + written.size(), bytes);
    add_custom(batch, Custom::memory_totals, kind, event.start, args.count(arg::allocated),
               args.count(arg::reserved));
    add_custom(batch, Custom::memory_change, kind, event.start, bytes, args.count(arg::address));
  }

  void describe(KindId id, const chrome_trace::RawTrace& trace) const {
    TimelineRecords& timeline = target_.timeline;
    const chrome_trace::RawKind& kind = trace.kinds[id];
    const std::string_view name = trace.texts[kind.name];
    switch (const Category category = category_of(trace.texts[kind.category])) {
      case Category::op:
      case Category::annotation:
        timeline.describe(id,
                          torch_call(category == Category::op ? TorchSpan::op : TorchSpan::annotation, name));
        break;
      case Category::python_function: {
        HostCall function = torch_call(TorchSpan::python_function, name);
        if (is_user_function(name)) {
          timeline.user_files.emplace(torch::file_of_frame(name));
        } else {
          function.frame = {};
        }
        timeline.describe(id, function);
        break;
      }
      case Category::call:
        timeline.describe(id,
                          HostCall{name,
                                   name,
                                   is_sync(name) ? "runtime sync" : "runtime",
                                   {},
                                   {.is_of_runtime = true,
                                    .is_sync = is_sync(name),
                                    .launches_task = name.find("LaunchKernel") != std::string_view::npos,
                                    .builds_graph = name.find("BeginCapture") != std::string_view::npos}});
        break;
      case Category::kernel:
      case Category::copy:
        timeline.threads[timeline.facts[id].thread] = TimelineThread::stream(
            static_cast<int>(kind.numbers[detail::device]), kind.numbers[detail::stream]);
        timeline.describe(id,
                          StreamTask{name, category == Category::copy ? SpanRole::copy : SpanRole::other});
        break;
      case Category::unwanted:
        timeline.describe(id, OtherSpan{name});
    }
  }

  ImportTarget target_;
  PendingKernels kernels_;
  MemoryChanges memory_changes_;
};

}  // namespace

std::unique_ptr<Importer> make_trace_importer(const ImportTarget& target) {
  return chrome_trace::make_importer(std::make_unique<KinetoDialect>(target), target);
}

}  // namespace ada::gpu
