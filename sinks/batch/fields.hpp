#pragma once

#include <array>

#include "stages/compare/job.hpp"

// The protobuf field numbers of a batch's state. None may ever change its meaning.
namespace ada::batch::field {

namespace manifest {
inline constexpr int options = 1, shards = 2, input = 3, failure = 4;
}
namespace entry {
inline constexpr int id = 1, name = 2, shard = 3;
}
namespace head {
inline constexpr int id = 1, options = 2, format = 3, stamp = 4, outcome = 5, reason = 6;
}
namespace dump {
inline constexpr int rank = 1, is_about_device = 2, load = 3, report = 4, name = 5, op = 6;
}
namespace report {
inline constexpr int name = 1, size = 2;
}

// The order of the numbers in a packed field. Phases follow those of a load, and buckets those of an op.
inline constexpr std::array load_numbers{&Load::spans, &Load::problems, &Load::wall,
                                         &Load::busy,  &Load::waiting,  &Load::idle};
inline constexpr std::array<std::int64_t Calls::*, 7> op_numbers{
    &Calls::count, &Calls::total, &Calls::self, &Calls::min, &Calls::max, &Calls::first, &Calls::first_self};

}  // namespace ada::batch::field
