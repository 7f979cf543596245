#include <fmt/core.h>

#include <atomic>
#include <utility>

#include "core/text/text.hpp"
#include "sinks/output/escaped_names.hpp"
#include "sinks/output/growing_file.hpp"
#include "sinks/reporters.hpp"

namespace ada {
namespace {

constexpr std::uint64_t too_large_for_viewers = 256'000'000;

// Perfetto keeps 32 bits of a thread id that is a number, but takes any text as an id of its own.
std::string thread_json(std::int64_t thread) {
  return std::in_range<std::uint32_t>(thread) ? std::to_string(thread) : fmt::format("\"{}\"", thread);
}

std::string after_name(const Track& track) {
  return fmt::format(R"(","ph":"X","pid":"{}","tid":{},"ts":)", json_escaped(track.process),
                     thread_json(track.thread));
}

// Viewers read `ts` as a double, which is exact to the nanosecond only for small values.
Nanos base_time(const ReportContext& context) {
  if (context.options.absolute_time || context.options.trace_as_array) return 0;
  return context.recording.spans.earliest_start() / day * day;
}

// Chrome's JSON trace format.
class TraceSink : public RowTextSink {
 public:
  explicit TraceSink(const ReportContext& context)
      : RowTextSink({context, "tracing", ".json"}),
        context_(context),
        ops_(context.recording.catalog->ops, json_escaped),
        events_(context.recording.catalog->events(), json_escaped),
        tracks_(context.recording.catalog->tracks, after_name),
        base_(base_time(context)) {
    file().write(context.options.trace_as_array
                     ? "["
                     : fmt::format(R"({{"baseTimeNanoseconds":{},"traceEvents":[)", base_));
  }

  void finish(const Profile& profile, const Ranking& /*ranking*/) override {
    if (context_.options.trace_as_array) {
      file().write("\n]\n");
    } else {
      file().write(short_spans_ * 10 >= profile.spans ? "\n],\"displayTimeUnit\":\"ns\"}\n" : "\n]}\n");
    }
    file().finish();
    if (file().size() > too_large_for_viewers) {
      context_.warnings.push_back(fmt::format(
          "the JSON trace has {} MB, and viewers struggle above 256 MB; cut it down with --from, --to, --op, "
          "--event, --min-duration or --dump, or use --reporter=perfetto",
          file().size() / 1'000'000));
    }
  }

 private:
  void put_rows(RowBatch batch, TextBuffer& text) const override {
    const std::size_t longest_row =
        ops_.longest() + events_.longest() + tracks_.longest() + (3 * longest_number);
    std::int64_t short_spans = 0;
    RisingTimes starts;
    bool needs_comma = !batch.is_first;
    char* out = text.room_for(longest_row * batch.rows.size());
    for (const Row& row : batch.rows) {
      ops_.prefetch_ops(batch.rows, row);
      out = put_if(out, ',', std::exchange(needs_comma, true));
      out = put(out, "\n{\"name\":\"");
      out = put(out, ops_[row.named ? row.op : no_name]);
      out = put_if(out, '@', row.named);
      out = put(out, events_[row.event]);
      out = put(out, tracks_[row.track]);
      out = starts.put(out, row.start - base_);
      out = put(out, ",\"dur\":");
      out = put_micros(out, row.duration());
      out = put(out, "}");
      short_spans += static_cast<int>(row.duration() < microsecond);
    }
    text.advance_to(out);
    short_spans_ += short_spans;
  }

  const ReportContext& context_;
  EscapedNames ops_;
  EscapedNames events_;
  EscapedNames tracks_;
  Nanos base_;
  mutable std::atomic<std::int64_t> short_spans_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_trace_sink(const ReportContext& context) {
  return std::make_unique<TraceSink>(context);
}

}  // namespace ada
