#pragma once

#include <span>

#include "sinks/output/sink.hpp"

namespace ada {

// The reports that work on every format.
std::span<const Reporter> common_reporters();

std::unique_ptr<Sink> make_trace_sink(const ReportContext& context);
std::unique_ptr<Sink> make_summary_sink(const ReportContext& context);
std::unique_ptr<Sink> make_op_stat_sink(const ReportContext& context);

std::unique_ptr<Sink> make_ops_sink(const ReportContext& context);
std::unique_ptr<Sink> make_spans_sink(const ReportContext& context);
std::unique_ptr<Sink> make_html_sink(const ReportContext& context);
std::unique_ptr<Sink> make_perfetto_sink(const ReportContext& context);
std::unique_ptr<Sink> make_sqlite_sink(const ReportContext& context);

}  // namespace ada
