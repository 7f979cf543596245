#pragma once

#include "sinks/output/sink.hpp"

// The vendors' two summaries of a kernel table, under the vendors' names.
namespace ada::capture {

std::unique_ptr<Sink> make_op_statistic_sink(const ReportContext& context);
std::unique_ptr<Sink> make_step_time_sink(const ReportContext& context);

}  // namespace ada::capture
