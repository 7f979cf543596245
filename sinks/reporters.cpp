#include "sinks/reporters.hpp"

#include <array>

namespace ada {

std::span<const Reporter> common_reporters() {
  static constexpr auto table = std::to_array<Reporter>({
      {.name = "trace", .make = make_trace_sink, .rows = Rows::plain},
      {.name = "summary", .make = make_summary_sink},
      {.name = "opstat", .make = make_op_stat_sink, .rows = Rows::plain},

      {.name = "ops", .make = make_ops_sink, .needs_sketches = true},
      {.name = "spans", .make = make_spans_sink, .rows = Rows::attributed, .needs_arguments = true},
      {.name = "html", .make = make_html_sink, .rows = Rows::attributed, .needs_sketches = true},
      {.name = "perfetto",
       .make = make_perfetto_sink,
       .rows = Rows::plain,
       .needs_arguments = true,
       .needs_links_and_counters = true},
      {.name = "sqlite",
       .make = make_sqlite_sink,
       .rows = Rows::attributed,
       .needs_sketches = true,
       .needs_arguments = true,
       .needs_task_labels = true},
  });
  return table;
}

}  // namespace ada
