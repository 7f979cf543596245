#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>

#include "stages/model/device_work.hpp"
#include "tests/e2e/html/device_dump.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// A capture with a timeline, as the analysis hands it to the page.
struct MadeCapture : DeviceDump {
  MadeCapture() {
    dump.timeline = std::make_unique<Dump>(space, catalog);
    dump.device_work = work;
  }

  void call(std::string_view name, Nanos from, Nanos to) {
    dump.timeline->spans.add({from, to, kind(name, "cpu_op", Phase::other, false), thread});
  }
  void task(std::string_view name, Nanos from, Nanos to, Phase phase = Phase::compute) {
    const Span span{from, to, kind(name, name_of(phase), phase, true), stream};
    dump.spans.add(span);
    dump.timeline->spans.add(span);
  }

  // Add runs for 100 µs, the device is free for `free`, MatMul runs for 100 µs and an all-reduce for 300.
  // Gives the step's end.
  Nanos add_step(Nanos start, Nanos free) {
    const std::string number = std::to_string(work->steps.size() + 1);
    const Nanos resumed = start + (100 * microsecond) + free;
    call("train", start, resumed + (400 * microsecond));
    call("aten::item", start + (100 * microsecond), resumed - (50 * microsecond));
    call("launch", resumed - (50 * microsecond), resumed - (49 * microsecond));
    task("Add", start, start + (100 * microsecond));
    task("MatMul", resumed, resumed + (100 * microsecond));
    task("AllReduce", resumed + (100 * microsecond), resumed + (400 * microsecond), Phase::communication);
    work->steps.push_back({.device = "0",
                           .step = work->step_index.named(number),
                           .start = start,
                           .span = free + (500 * microsecond),
                           .computing = 200 * microsecond,
                           .communication = 300 * microsecond,
                           .free = free,
                           .host = free + (500 * microsecond)});
    work->collectives.push_back({.start = resumed + (100 * microsecond),
                                 .duration = 300 * microsecond,
                                 .name_start = work->names.intern("allReduce_" + number),
                                 .step = work->step_index.named(number),
                                 .transfer = 60 * microsecond,
                                 .bytes = 4096,
                                 .waited_for = 5});
    work->longest_gaps.push_back(
        {.start = start + (100 * microsecond),
         .end = resumed,
         .by_cause = {free - (50 * microsecond), 0, 50 * microsecond, 0},
         .largest_part = {"0", FreeCause::not_issued, "aten::item",
                          fmt::format("main.py({}): <train>", number), free - (50 * microsecond)},
         .task = "MatMul",
         .launch = resumed - (50 * microsecond),
         .launch_thread = 77,
         .launch_call = "aten::mm"});
    return resumed + (400 * microsecond);
  }

  TrackId thread = catalog->add_track({.process = "Host", .thread = 77, .title = "Thread 77"});
  TrackId stream =
      catalog->add_track({.process = "NPU 0", .title = "Stream 2", .on_device = true, .nests = false});
  std::shared_ptr<DeviceWork> work = std::make_shared<DeviceWork>(space.budget());
};

// Three steps in 2.5 ms, with gaps from 100 to 300, 800 to 1,400 and 1,900 to 2,100 µs.
inline void add_three_steps(MadeCapture& capture) {
  for (Nanos start = second; const Nanos free : {200 * microsecond, 600 * microsecond, 200 * microsecond})
    start = capture.add_step(start, free);
  capture.work->free_time = {
      {"0", FreeCause::not_issued, "aten::item", "main.py(2): <train>", 550 * microsecond},
      {"0", FreeCause::launched, "", "", 150 * microsecond},
      {"0", FreeCause::not_issued, "aten::item", "main.py(1): <train>", 150 * microsecond},
      {"0", FreeCause::not_issued, "aten::item", "main.py(3): <train>", 140 * microsecond},
      {"0", FreeCause::queued, "aclopCompileAndExecute", "main.py(2): <train>", 10 * microsecond}};
  capture.work->memory = {{second, 1 << 20, 4 << 20},
                          {second + millisecond, 3 << 20, 4 << 20},
                          {second + (1500 * microsecond), 2 << 20, 8 << 20},
                          {second + (2500 * microsecond), 1 << 20, 8 << 20}};
}

inline Path page_of_three_steps(MadeCapture& capture) {
  add_three_steps(capture);
  return capture.page();
}

}  // namespace ada::test
