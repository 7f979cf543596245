#pragma once

#include <memory>

#include "stages/filter.hpp"
#include "stages/kernel_capture.hpp"
#include "stages/kernel_rows.hpp"
#include "stages/reader.hpp"

namespace ada::kernel {

struct ReadOptions {
  Capture capture;
  std::filesystem::path own_folder;
  Needs needs;
  FilterOptions filter;
  Nanos gc_threshold = 0;
  std::size_t top = 10;
};

// All files of a table make one dump, whose details are a Summary.
std::unique_ptr<Reader> make_reader(ReadOptions options, SpanSpace& space, DumpHandler handle);

}  // namespace ada::kernel
