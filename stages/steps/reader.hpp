#pragma once

#include "grammars/steps/records.hpp"
#include "stages/model/reader.hpp"
#include "stages/steps/details.hpp"

namespace ada::step {

struct ReaderSetup {
  TraceInfo origin;
  Problems problems;  // of the files beside the trace
  bool is_filtered = false;
  // For a raw trace:
  char layout = 'a';
  bool skips_first_step = false;
  PointNames point_names;
};

// Reads one device's raw slices, or its CSV. Gives one recording, with step::Details.
std::unique_ptr<Reader> make_reader(SortSpace& space, RecordingHandler handle, ReaderSetup setup);

}  // namespace ada::step
