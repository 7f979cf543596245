#pragma once

#include "sinks/output/sink.hpp"

// A capture's own reports. Their names hold no stem, as the first two are the vendors'.
namespace ada::capture {

std::unique_ptr<Sink> make_op_statistic_sink(const ReportContext& context);
std::unique_ptr<Sink> make_step_time_sink(const ReportContext& context);

// These need a timeline.
std::unique_ptr<Sink> make_free_time_sink(const ReportContext& context);
std::unique_ptr<Sink> make_syncs_sink(const ReportContext& context);
std::unique_ptr<Sink> make_collectives_sink(const ReportContext& context);
std::unique_ptr<Sink> make_host_ops_sink(const ReportContext& context);

}  // namespace ada::capture
