#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "stages/sort/reader.hpp"

namespace ada::ge {

// The dumps that have begun and not ended, summed over a log's ranks.
struct OpenDumps {
  std::int64_t count = 0;
  std::int64_t records = 0;
  std::int64_t declared = 0;
};

// For those who watch a running job. Either may be empty.
struct Listeners {
  std::function<void(std::string_view)> pass_text;      // gets all the text that is not GE's
  std::function<void(const OpenDumps&)> on_open_dumps;  // after each block
};

// Sends each line to its rank's dump.
std::unique_ptr<Reader> make_reader(SpanSpace& space, DumpHandler handle, Listeners listeners = {});

}  // namespace ada::ge
