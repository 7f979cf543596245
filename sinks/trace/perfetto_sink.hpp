#pragma once

#include <memory>
#include <string>

#include "sinks/trace/perfetto_trace.hpp"

namespace ada::perfetto {

// Adds a recording to the trace or, if it has one, its timeline. It takes plain rows. `label`, such as "rank
// 3", leads the titles of the recording's groups; it may be empty.
std::unique_ptr<Sink> make_sink(Trace& trace, const Recording& recording, const Filter& filter,
                                const Budget& budget, std::string label);

}  // namespace ada::perfetto
