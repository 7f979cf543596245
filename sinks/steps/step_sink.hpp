#pragma once

#include "sinks/output/sink.hpp"

namespace ada {

// step_trace_raw_<device>_detail_time.csv, from a raw trace.
std::unique_ptr<Sink> make_step_sink(const ReportContext& context);

}  // namespace ada
