#include <fmt/core.h>

#include "core/text/text.hpp"
#include "sinks/output/escaped_names.hpp"
#include "sinks/output/growing_file.hpp"
#include "sinks/reporters.hpp"

namespace ada {
namespace {

class OpStatSink : public RowTextSink {
 public:
  explicit OpStatSink(const ReportContext& context)
      : RowTextSink({context, "op_stat", ".csv"}),
        ops_(context.recording.catalog->ops, csv_cell),
        events_(context.recording.catalog->events(),
                [](std::string_view event) { return fmt::format(",{},", csv_cell(event)); }) {
    file().write("name,event,duration(us)\r\n");
  }

 private:
  void put_rows(RowBatch batch, TextBuffer& text) const override {
    const std::size_t longest_row = ops_.longest() + events_.longest() + longest_number;
    char* out = text.room_for(longest_row * batch.rows.size());
    for (const Row& row : batch.rows) {
      ops_.prefetch_ops(batch.rows, row);
      out = put(out, ops_[row.op]);
      out = put(out, events_[row.event]);
      out = put_micros(out, row.duration());
      out = put(out, "\r\n");
    }
    text.advance_to(out);
  }

  EscapedNames ops_;
  EscapedNames events_;
};

}  // namespace

std::unique_ptr<Sink> make_op_stat_sink(const ReportContext& context) {
  return std::make_unique<OpStatSink>(context);
}

}  // namespace ada
