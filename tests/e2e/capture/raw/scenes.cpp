#include "tests/e2e/capture/raw/scenes.hpp"

namespace ada::test::raw {
namespace {

constexpr unsigned queue_of_aicpu = 1;
constexpr unsigned queue_of_notify = 7;
constexpr unsigned queue_of_copy = 11;

Op made_matmul() {
  return {"aclnnMatmul_MatMulV2", "MatMulV2", 0, {{{64, 128}}, {{128, 32}}, {{64, 32}, true}}};
}

void add_matmul(MadeRaw& made, Micros time, Task task) {
  made.launch(time, task, made_matmul());
  made.run(task, {time + 20, time + 50});
  made.counters(task, time + 49, 0, 0.75);
}

void call_collective(MadeRaw& made, Period period, const std::string& type, std::string_view group) {
  made.call(MadeRaw::node, "launch", period, type);
  made.describe(period.end, {type, type, 9});
  made.describe_collective(period.end, group, 1024);
}

// Takes 4 µs of the host.
void submit_part(MadeRaw& made, Micros time, Task task, std::string_view group, const Part& part) {
  made.call(MadeRaw::hccl, part.plane == 0 ? "master" : "slave", {time, time + 3}, part.name);
  made.track(time + 1, task, part.bytes > 0 ? "MEMCPY_ASYNC" : "NOTIFY_WAIT");
  made.describe_part(time + 3, group, part);
}

void add_part(MadeRaw& made, Micros time, Task task, std::string_view group, const Part& part, Period run) {
  submit_part(made, time, task, group, part);
  made.run(task, run, part.bytes > 0 ? queue_of_copy : queue_of_notify);
}

void submit_ffts_all_reduce(MadeRaw& made, Micros time, Task task) {
  call_collective(made, {time, time + 20}, "hcom_allReduce_", "group_name_0");
  made.call(MadeRaw::hccl, "master", {time + 2, time + 12}, "Launch_Ffts");
  made.track(time + 4, task, "FFTS_PLUS");
  made.contexts(time + 12, MadeRaw::hccl, "hcom_allReduce_", {0, 1});
  made.describe_part(time + 12, "group_name_0", {"Notify_Wait"}, 0);
  made.describe_part(time + 12, "group_name_0", {"Reduce_Inline", 1, 4096}, 1);
}

// It waits for 60 µs, and then moves data for 20.
void run_ffts_all_reduce(MadeRaw& made, Micros time, Task task) {
  made.run(task, {time - 1, time + 81});
  made.run_sub_task(task, 0, {time, time + 60}, 3);
  made.run_sub_task(task, 1, {time + 60, time + 80}, 8);
}

}  // namespace

MadeRaw eager_kernels(std::uint16_t devices, int level) {
  MadeRaw made;
  made.level = level;
  for (std::uint16_t device = 0; device < devices; ++device, ++made.thread) {
    made.call(MadeRaw::acl, "aclnnMatmul", {98, 106});
    add_matmul(made, 100, {2, 0, device});

    made.launch(200, {2, 1, device},
                {"aclnnCat_ConcatD", "ConcatD", 2, {{{1}}, {{2}}, {{3}}, {{4}}, {{5}}, {{6}}, {{21}, true}}},
                "KERNEL_AIVEC");
    made.run({2, 1, device}, {210, 220 + device});
    made.counters({2, 1, device}, 219, 1, 0.5);

    made.launch(300, {2, 2, device}, {"Attention", "FlashAttentionScore", 4, {{{8, 16}}, {}}},
                "KERNEL_MIX_AIC");
    made.contexts(304, MadeRaw::node, "Attention", {0});
    made.run({2, 2, device}, {310, 400});
    made.run_sub_task({2, 2, device}, 0, {315, 395}, 6);
    for (const double share : {0.25, 0.75}) made.counters({2, 2, device}, 390, 4, share, true);
    made.counters({2, 2, device}, 394, 4, 0.25);

    made.call(MadeRaw::acl, "aclrtLaunchKernel", {500, 506});
    made.track(503, {3, 0, device}, "KERNEL_AIVEC", "own_kernel");
    made.run({3, 0, device}, {510, 515});

    made.call(MadeRaw::acl, "aclrtMemcpyAsync", {520, 526});
    made.track(523, {3, 1, device}, "MEMCPY_ASYNC");
    made.run({3, 1, device}, {530, 560}, queue_of_copy);
    made.call(MadeRaw::acl, "aclrtSynchronizeStream", {527, 565});
  }
  return made;
}

MadeRaw sub_task_kernels() {
  MadeRaw made;
  made.call(MadeRaw::node, "launch", {100, 110}, "subgraph");
  made.track(105, {2, 0}, "FFTS_PLUS");
  made.describe(106, {"subgraph", "ffts_plus", 6});
  made.describe(107, made_matmul());
  made.contexts(107, MadeRaw::node, made_matmul().name, {0});
  made.describe(108, {"Relu_1", "Relu", 2, {{{64, 32}}}});
  made.contexts(108, MadeRaw::node, "Relu_1", {1});
  made.run({2, 0}, {120, 170});
  made.run_sub_task({2, 0}, 0, {121, 151}, 0);
  made.run_sub_task({2, 0}, 1, {155, 165}, 1);
  return made;
}

MadeRaw wrapped_ids(std::uint32_t late_kernels, Micros drift) {
  constexpr std::uint32_t early_kernels = 65'535;
  MadeRaw made;
  for (std::uint32_t i = 0; i <= early_kernels + late_kernels; ++i) {
    const Micros time = 10'000 + (Micros{10} * i);
    const Task task{2, static_cast<std::uint16_t>(i % early_kernels)};
    if (i == early_kernels) {
      made.track(time, task, "FLIP_TASK", {}, 1);
      made.flip(time + 20 + drift, task, 1);
      continue;
    }
    const char* type = i < early_kernels ? "Early" : "Late";
    made.launch(time, task, {type, type});
    made.run(task, {time + 20 + drift, time + 26 + drift});
  }
  return made;
}

MadeRaw remade_stream(Micros drift) {
  MadeRaw made;
  for (Micros time = 10'000; const char* type : {"First", "Second"}) {
    made.launch(time, {2, 0}, {type, type});
    made.run({2, 0}, {time + 10 + drift, time + ((time - 9900) / 10) + 10 + drift});
    made.track(time + 100, {2, 0xFFFF}, "FLIP_TASK", {}, 0xFFFF);
    made.flip(time + 110 + drift, {2, 0xFFFF}, 0xFFFF);
    time += 200;
  }
  return made;
}

MadeRaw replayed_graph(bool is_cann_8_5) {
  MadeRaw made;
  made.is_cann_8_5 = is_cann_8_5;
  made.graph_stream(50, 9, 7);
  made.launch(100, {9, 0}, made_matmul());
  made.track(110, {9, 1}, "KERNEL_AIVEC");
  made.graph_kernel(110, {9, 1}, 7, {"aclnnAdd_Add", "Add", 2, {{{64, 32}}, {{32}}, {{64, 32}, true}}});
  submit_ffts_all_reduce(made, 120, {9, 2});
  for (std::uint16_t replay = 0; replay < 3; ++replay) {
    const Micros time = Micros{1000} * (replay + 1);
    made.call(MadeRaw::acl, "aclmdlRIExecuteAsync", {time, time + 10});
    made.track(time + 5, {2, replay}, "MODEL_EXECUTE");
    made.run({2, replay}, {time + 15, time + 16}, 3);
    made.run({9, 0}, {time + 20, time + 50});
    made.counters({9, 0}, time + 49, 0, 0.25 * (replay + 1));
    made.run({9, 1}, {time + 52, time + 60});
    run_ffts_all_reduce(made, time + 70, {9, 2});
  }
  return made;
}

MadeRaw host_collectives(int level) {
  MadeRaw made;
  made.level = level;
  add_matmul(made, 100, {2, 0});
  submit_ffts_all_reduce(made, 200, {5, 0});
  run_ffts_all_reduce(made, 230, {5, 0});

  call_collective(made, {400, 420}, "hcom_allGather_", "group_name_1");
  add_part(made, 402, {6, 0}, "group_name_1", {"Notify_Wait"}, {430, 440});
  add_part(made, 406, {7, 0}, "group_name_1", {"Memcpy", 1, 4096, 1}, {440, 465});
  add_part(made, 410, {6, 1}, "group_name_1", {"Notify_Wait", 0}, {441, 470});

  call_collective(made, {500, 520}, "hcom_send_", "group_name_1");
  add_part(made, 502, {6, 2}, "group_name_1", {"RDMASend", 1, 4096}, {530, 531});
  add_part(made, 506, {6, 3}, "group_name_1", {"RDMASend", 1, 4}, {531, 532});
  add_part(made, 510, {6, 4}, "group_name_1", {"Notify_Wait"}, {532, 570});

  call_collective(made, {600, 620}, "hcom_broadcast_", "group_name_0");
  made.call(MadeRaw::hccl, "master", {602, 612}, "broadcastAivKernel");
  made.track(604, {5, 1}, "KERNEL_AIVEC");
  made.describe_part(612, "group_name_0", {"AivKernel", MadeRaw::no_context});
  made.run({5, 1}, {630, 645});
  add_matmul(made, 700, {2, 1});
  return made;
}

MadeRaw aicpu_collective(bool is_fused) {
  MadeRaw made;
  const Task kernel{4, 0};
  const std::string name = is_fused ? "MatmulAllReduceAicpuKernel" : "allreduceAicpuKernel";
  add_matmul(made, 100, {2, 0});
  made.aicpu_group("group_name_0", kernel.stream, 8);
  made.launch(204, kernel, {name, name, 1}, "KERNEL_AICPU");
  made.run(kernel, {230, 330}, queue_of_aicpu);
  if (!is_fused) {
    call_collective(made, {200, 220}, "hcom_allReduce_", "group_name_0");
    add_part(made, 210, {5, 0}, "group_name_0", {"Notify_Wait", MadeRaw::no_context}, {228, 332});
    made.aicpu_collective(232, kernel, "group_name_0");
  }
  made.aicpu_bound(233, kernel, {8, 0}, false);
  made.aicpu_part(234, {8, 0}, "group_name_0", {"Notify_Wait"});
  made.aicpu_part(235, {8, 1}, "group_name_0", {"Memcpy", 1, 4096});
  made.aicpu_bound(236, kernel, {8, 1}, true);
  made.run({8, 0}, {240, 290}, queue_of_notify);
  made.run({8, 1}, {290, 320}, queue_of_copy);
  add_matmul(made, 400, {2, 1});
  return made;
}

}  // namespace ada::test::raw
