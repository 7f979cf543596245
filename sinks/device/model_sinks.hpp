#pragma once

#include <memory>

#include "sinks/output/sink.hpp"

namespace ada {

// Each writes its file only if the profile has something for it.
std::unique_ptr<Sink> make_breakdown_sink(const ReportContext& context);
std::unique_ptr<Sink> make_stalls_sink(const ReportContext& context);
std::unique_ptr<Sink> make_iterations_sink(const ReportContext& context);
std::unique_ptr<Sink> make_layer_sink(const ReportContext& context);
std::unique_ptr<Sink> make_efficiency_sink(const ReportContext& context);

}  // namespace ada
