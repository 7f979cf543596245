#pragma once

#include "sinks/output/sink.hpp"

namespace ada {

// cpu_op_detail_info_<id>.csv and cpu_op_type_info_<id>.csv, in MindSpore's columns.
std::unique_ptr<Sink> make_cpu_op_sink(const ReportContext& context);

}  // namespace ada
