#pragma once

#include <array>
#include <string_view>

#include "stages/job/job.hpp"

// The protobuf field numbers of a batch's state. None may ever change its meaning.
namespace ada::batch::field {

namespace manifest {
inline constexpr int options = 1, shards = 2, input = 3, failure = 4;
}
namespace entry {
inline constexpr int id = 1, name = 2, shard = 3;
}
namespace head {
inline constexpr int id = 1, options = 2, format = 3, stamp = 4, outcome = 5, reason = 6, program = 7,
                     path = 8, filter = 9, filter_hides_tasks = 10, folder = 11;
}
namespace recording {
inline constexpr int rank = 1, is_about_device = 2, load = 3, report = 4, name = 5, op = 6, phase = 7,
                     work = 8, kernels = 9;
}
namespace report {
inline constexpr int name = 1, size = 2, sample_hash = 3;
}
namespace work {
inline constexpr int level = 1, step = 2, free_time = 3, world_size = 4, group = 5, traffic = 6, start = 7,
                     pipeline_size = 8, stall = 9, part = 10, lost_records = 11, ignores_filter = 12,
                     finding = 13;
}
namespace kernels {
inline constexpr int kernel = 1;
}
namespace kernel {
inline constexpr int type = 1, shapes = 2, count = 3, total = 4;
}
namespace step {
inline constexpr int name = 1, times = 2, host = 3, exchange = 4, stall = 5;
}
namespace stall {
inline constexpr int numbers = 1, iteration = 2, call = 3, next_kernel = 4;
}
namespace finding {
inline constexpr int key = 1, text = 2, action = 3, cost = 4, saving = 5;
}
namespace named_time {
inline constexpr int name = 1, time = 2;
}
namespace group {
inline constexpr int id = 1, role = 2, members = 3;
}
namespace traffic {
inline constexpr int group = 1, transport = 2, numbers = 3;
}
// A frame of collectives begins with `series`, a number that no field of a recording has.
namespace collectives {
inline constexpr int series = 100, ops = 101, ends = 102;
}
namespace series {
inline constexpr int name = 1, group = 2, step = 3, is_exchange = 4, is_by_order = 5;
}

// The order of the numbers in a packed field. Phases follow those of a load, and buckets those of an op.
inline constexpr std::array load_numbers{&Load::spans, &Load::problems, &Load::wall,
                                         &Load::busy,  &Load::waiting,  &Load::idle};
inline constexpr std::array<std::int64_t Calls::*, 7> op_numbers{
    &Calls::count, &Calls::total, &Calls::self, &Calls::min, &Calls::max, &Calls::first, &Calls::first_self};
inline constexpr std::array<Nanos TimeSplit::*, 4> step_times{&TimeSplit::span, &TimeSplit::computing,
                                                              &TimeSplit::communication, &TimeSplit::free};
inline constexpr std::array stall_numbers{&OwnStall::order, &OwnStall::start, &OwnStall::duration,
                                          &OwnStall::free};
inline constexpr std::array traffic_numbers{&JobFacts::Traffic::from, &JobFacts::Traffic::to,
                                            &JobFacts::Traffic::bytes, &JobFacts::Traffic::time};

// A recording of version 1 does not name its phases.
inline constexpr std::array<std::string_view, 10> phases_of_version_1{
    "compile", "shape", "tiling", "memory", "launch", "copy", "wait", "other", "compute", "communication"};

}  // namespace ada::batch::field
