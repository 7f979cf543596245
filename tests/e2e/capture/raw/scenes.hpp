#pragma once

#include "tests/e2e/capture/raw/made_raw.hpp"

// Made captures. The vendor's exporters read each of them, and their exports give the same reports.
namespace ada::test::raw {

// A matmul, a concatenation of six tensors, a mixed kernel, one without an op, and a copy, on each device.
MadeRaw eager_kernels(std::uint16_t devices = 1, int level = 1);

// One FFTS+ task whose two sub-tasks are different ops.
MadeRaw sub_task_kernels();

// Kernels of 6 µs, one every 10 µs, on one stream. The first 65,535 have the type Early, and after a flip the
// others have the same ids and the type Late. The device's clock is off by `drift`.
MadeRaw wrapped_ids(std::uint32_t late_kernels, Micros drift = 0);

// A stream that is destroyed and made anew, with a kernel First and then a kernel Second of the same id.
MadeRaw remade_stream(Micros drift = 0);

// A graph of two kernels and an all-reduce, replayed three times.
MadeRaw replayed_graph(bool is_cann_8_5 = false);

// Between kernels: an all-reduce by FFTS+, an all-gather task by task, a send over RDMA, and a broadcast on
// vector cores.
MadeRaw host_collectives(int level = 1);

// A collective that the AI CPU expands: one of HCCL, or the one within a fused op.
MadeRaw aicpu_collective(bool is_fused);

}  // namespace ada::test::raw
