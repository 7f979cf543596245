#pragma once

#include "sinks/output/sink.hpp"

namespace ada::ge {

std::unique_ptr<Sink> make_single_op_sink(const ReportContext& context);

}  // namespace ada::ge
