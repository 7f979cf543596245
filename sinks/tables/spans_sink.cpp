#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/text/text.hpp"
#include "sinks/output/escaped_names.hpp"
#include "sinks/output/growing_file.hpp"
#include "sinks/reporters.hpp"

namespace ada {
namespace {

// ",rank,step," by place.
EscapedNames ranks_and_steps(const Catalog& catalog, std::optional<int> rank) {
  return {catalog.place_count(), [&](PlaceId place) {
            const std::int64_t step = catalog.place(place).step;
            return fmt::format(",{},{},", rank ? std::to_string(*rank) : "",
                               step < 0 ? "" : std::to_string(step));
          }};
}

// The end of a line, by SpanKind::arguments.
EscapedNames types_and_pipes(const Catalog& catalog) {
  NameId last = no_name;
  for (const SpanKind& kind : catalog.kinds()) last = std::max(last, kind.arguments);
  return {std::size_t{last} + 1, [&](NameId id) {
            const std::vector<Argument> arguments = catalog.arguments(id);
            const auto cell = [&](std::string_view name) {
              const auto found = std::ranges::find(arguments, name, &Argument::name);
              return found == arguments.end() ? "" : csv_cell(found->value);
            };
            return fmt::format("{},{}\r\n", cell(data_types_argument), cell(limiting_pipe_argument));
          }};
}

// One row a span with integer times, for pandas and DuckDB.
class SpansSink : public RowTextSink {
 public:
  explicit SpansSink(const ReportContext& context)
      : RowTextSink({context, "spans", ".csv"}),
        catalog_(*context.recording.catalog),
        tracks_(
            catalog_.tracks,
            [](const Track& track) { return fmt::format("{},{},", csv_cell(track.process), track.thread); }),
        ops_(catalog_.ops, csv_cell),
        events_(catalog_.events(), csv_cell),
        details_(catalog_.details, csv_cell),
        places_(ranks_and_steps(catalog_, context.rank)),
        arguments_(types_and_pipes(catalog_)),
        origin_(context.filter.origin()) {
    file().write(
        "track,thread,depth,op,owner,event,phase,start_ns,duration_ns,self_ns,detail,"
        "relative_start_ns,rank,step,data_types,limiting_pipe\r\n");
  }

 private:
  void put_rows(RowBatch batch, TextBuffer& text) const override {
    const std::size_t longest_row = tracks_.longest() + (2 * ops_.longest()) + events_.longest() +
                                    details_.longest() + places_.longest() + arguments_.longest() +
                                    (6 * longest_number);
    for (const Row& row : batch.rows) {
      ops_.prefetch_ops(batch.rows, row);
      char* out = put(text.room_for(longest_row), tracks_[row.track]);
      out = put(put_integer(out, row.depth), ",");
      for (const PaddedText name : {ops_[row.op], ops_[row.owner], events_[row.event]})
        out = put(put(out, name), ",");
      out = put(put(out, name_of(catalog_.traits(row.event).phase)), ",");
      for (const Nanos time : {row.start, row.duration(), row.self}) {
        out = put(put_integer(out, static_cast<std::uint64_t>(time)), ",");
      }
      const SpanKind& kind = catalog_.kinds()[row.kind];
      out = put(put(out, details_[kind.detail]), ",");
      out = put_if(out, '-', row.start < origin_);
      out = put_integer(out, static_cast<std::uint64_t>(std::abs(row.start - origin_)));
      text.advance_to(put(put(out, places_[row.place]), arguments_[kind.arguments]));
    }
  }

  const Catalog& catalog_;
  EscapedNames tracks_;
  EscapedNames ops_;
  EscapedNames events_;
  EscapedNames details_;
  EscapedNames places_;
  EscapedNames arguments_;
  Nanos origin_;
};

}  // namespace

std::unique_ptr<Sink> make_spans_sink(const ReportContext& context) {
  return std::make_unique<SpansSink>(context);
}

}  // namespace ada
