#include <fmt/core.h>

#include "core/text/text.hpp"
#include "sinks/output/escaped_names.hpp"
#include "sinks/output/growing_file.hpp"
#include "sinks/reporters.hpp"

namespace ada {
namespace {

// One row a span with integer times, for pandas and DuckDB.
class SpansSink : public RowTextSink {
 public:
  explicit SpansSink(const ReportContext& context)
      : RowTextSink({context, "spans", ".csv"}),
        catalog_(*context.dump.catalog),
        tracks_(
            catalog_.tracks,
            [](const Track& track) { return fmt::format("{},{},", csv_cell(track.process), track.thread); }),
        ops_(catalog_.ops, csv_cell),
        events_(catalog_.events(), csv_cell),
        details_(catalog_.details, csv_cell) {
    file().write("track,thread,depth,op,owner,event,phase,start_ns,duration_ns,self_ns,detail\r\n");
  }

 private:
  void put_rows(RowBatch batch, TextBuffer& text) const override {
    const std::size_t longest_row = tracks_.longest() + (2 * ops_.longest()) + events_.longest() +
                                    details_.longest() + (5 * longest_number);
    ops_.prefetch_ops(batch.rows);
    for (const Row& row : batch.rows) {
      char* out = put(text.room_for(longest_row), tracks_[row.track]);
      out = put(put_integer(out, row.depth), ",");
      for (const PaddedText name : {ops_[row.op], ops_[row.owner], events_[row.event]})
        out = put(put(out, name), ",");
      out = put(put(out, name_of(catalog_.traits(row.event).phase)), ",");
      for (const Nanos time : {row.start, row.duration(), row.self}) {
        out = put(put_integer(out, static_cast<std::uint64_t>(time)), ",");
      }
      text.advance_to(put(put(out, details_[catalog_.kinds()[row.kind].detail]), "\r\n"));
    }
  }

  const Catalog& catalog_;
  EscapedNames tracks_;
  EscapedNames ops_;
  EscapedNames events_;
  EscapedNames details_;
};

}  // namespace

std::unique_ptr<Sink> make_spans_sink(const ReportContext& context) {
  return std::make_unique<SpansSink>(context);
}

}  // namespace ada
