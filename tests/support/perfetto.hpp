#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/time.hpp"

namespace ada::test {

// A native trace as Perfetto would show it.
struct NativeTrace {
  struct Slice {
    std::string track;  // "Host CPU/Thread 7"
    std::string name;
    Nanos start = 0;
    Nanos end = 0;
    std::size_t depth = 0;
    bool is_instant = false;
  };

  std::vector<std::string> tracks;   // groups too, in file order
  std::vector<Slice> slices;         // by start, then in file order
  std::vector<std::string> names;    // as interned
  std::vector<std::uint32_t> flags;  // of each event's packet, in file order
};

// Throws for whatever Perfetto would drop or misread: an id that is 0, undefined or defined twice, interned
// state without its flags, an end without a begin, or a slice that is left open.
NativeTrace parse_perfetto(std::string_view bytes);

}  // namespace ada::test
