#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stages/advice/producer.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada {

// How one profile of devices is to be read.
struct DeviceReadOptions {
  const Producer* producer;
  std::vector<ProfileFile> files;  // a table of tasks comes before a timeline
  ProfileFacts facts;
  ReadDetails details;
  FilterOptions filter;
  std::size_t top = 10;
  std::optional<std::string> iteration_at;
  std::optional<double> peak_tflops;

  // If set, it adds Python's GC pauses from a record of their own. Those whose clock is not tied to the
  // kernels' go to the array.
  std::function<void(const ImportTarget&, SpillArray<Span>&)> add_pauses;
  // If set, it gets the recording once its DeviceWork has all that the tables and the timeline give.
  std::function<void(Recording&)> add_job_files;
};

}  // namespace ada
