#pragma once

#include <functional>
#include <memory>

#include "stages/reader.hpp"

namespace ada {

// The dumps of a GE log that have begun and not ended, summed over its ranks.
struct OpenDumps {
  std::int64_t count = 0;
  std::int64_t records = 0;
  std::int64_t declared = 0;
};
using OpenDumpsHandler = std::function<void(const OpenDumps&)>;

// A GE log's reader that also tells `handle` after each block how far the open dumps have come.
std::unique_ptr<Reader> with_meter(std::unique_ptr<Reader> reader, OpenDumpsHandler handle);

}  // namespace ada
