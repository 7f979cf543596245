#pragma once

#include "grammars/capture/trace_event.hpp"
#include "stages/capture/importer.hpp"
#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// For trace_view.json, or the slices of an msprof_*.json. `dump` gets the problems.
std::unique_ptr<Importer> make_json_importer(EventDetails details, Dump& dump, TimelineEvents& timeline);

}  // namespace ada::capture
