#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/model/names.hpp"
#include "core/time/time.hpp"

namespace ada {

// A serial number counts a group's ops from the start of the profiler. Where ranks start theirs at different
// times, one op has a different number on each. This finds by how much.
class SerialAligner {
 public:
  struct Op {
    std::int64_t serial = 0;
    NameId step = no_name;
    Nanos end = 0;
  };

  // What to add to a rank's numbers, given the leading ops that `counter` counts, by start. The first rank
  // to show a counter sets its numbers. Without clear evidence it is 0.
  std::int64_t shift_for(std::uint64_t counter, std::span<const Op> ops);

 private:
  struct FirstOps {
    explicit FirstOps(std::span<const Op> ops);

    std::int64_t first_serial = 0;
    std::vector<Nanos> ends;                     // by serial, from the first; negative where there is none
    std::map<NameId, std::int64_t> step_starts;  // without the first step, which may be cut
  };

  std::map<std::uint64_t, FirstOps> references_;
};

}  // namespace ada
