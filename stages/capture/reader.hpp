#pragma once

#include <memory>

#include "stages/attribute/filter.hpp"
#include "stages/capture/kernel_rows.hpp"
#include "stages/capture/surroundings.hpp"
#include "stages/sort/reader.hpp"

namespace ada::capture {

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

}  // namespace ada::capture
