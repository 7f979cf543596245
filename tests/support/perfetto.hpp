#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/time/time.hpp"
#include "tests/support/files.hpp"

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
    std::string category;
    std::map<std::string, std::string> arguments;
  };

  struct Sample {
    std::string track;
    Nanos time = 0;
    double value = 0;
  };

  Strings tracks;                                          // groups too, in file order
  std::vector<Slice> slices;                               // by start, then in file order
  Strings names;                                           // as interned
  Strings values;                                          // of arguments, as interned
  std::vector<std::pair<std::size_t, std::size_t>> flows;  // from one of `slices` to another
  std::vector<Sample> samples;                             // of counters, by time
};

// Throws for whatever Perfetto would drop or misread: an id that is 0, undefined or defined twice, interned
// state without its flags, an end without a begin, or a slice that is left open.
NativeTrace parse_perfetto(std::string_view bytes);

// Skipped unless ADA_PA_PERFETTO names a folder with Perfetto's web interface somewhere below it.
doctest::skip needs_trace_processor();

// Loads a trace of any kind into Perfetto's own trace processor, and returns the rows of each query. Throws
// if it reports an error or a loss of data.
std::vector<Rows> query_trace(const Path& trace, const Strings& queries);

}  // namespace ada::test
