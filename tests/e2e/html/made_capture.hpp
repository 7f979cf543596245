#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stages/breakdown/breakdown.hpp"
#include "stages/breakdown/summary.hpp"
#include "stages/model/device_work.hpp"
#include "tests/e2e/html/device_recording.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// A capture with a timeline, as the analysis hands it to the page.
struct MadeCapture : DeviceDump {
  MadeCapture() {
    dump.timeline = std::make_unique<Recording>(space, catalog);
    dump.device_work = work;
    work->device_name = "NPU";
    work->breakdown = breakdown;
    breakdown->devices = {0};
    breakdown->iterations[0] =
        std::make_shared<SpillArray<Iteration>>(space.budget(), Budget::Cache::results);
    breakdown->has_steps = true;
  }

  Path summarised_page() {
    for (const IterationKind own : {IterationKind::unknown, IterationKind::decode, IterationKind::prefill})
      summarise(own);
    breakdown->summary = summary_of(*breakdown, {work->structure.get(), work->step_index});
    return page();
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
  Nanos add_step(Nanos start, Nanos free, IterationKind of_kind = IterationKind::unknown) {
    const std::string number = std::to_string(breakdown->own_iterations().size() + 1);
    const Nanos resumed = start + (100 * microsecond) + free;
    call("train", start, resumed + (400 * microsecond));
    call("aten::item", start + (100 * microsecond), resumed - (50 * microsecond));
    call("launch", resumed - (50 * microsecond), resumed - (49 * microsecond));
    task("Add", start, start + (100 * microsecond));
    task("MatMul", resumed, resumed + (100 * microsecond));
    task("AllReduce", resumed + (100 * microsecond), resumed + (400 * microsecond), Phase::communication);
    const TimeParts time{200 * microsecond, 300 * microsecond, free};
    breakdown->iterations[0]->push_back({.number = work->step_index.named(number),
                                         .start = start,
                                         .duration = time.total(),
                                         .time = time,
                                         .kind = of_kind});
    breakdown->whole.add(time);
    book({0, of_kind, TimePart::computing, "elementwise", "Add", 100 * microsecond});
    book({0, of_kind, TimePart::computing, "matmul", "MatMul", 100 * microsecond});
    book({0, of_kind, TimePart::communication, category::unsplit, "allReduce", 300 * microsecond});
    book({0, of_kind, TimePart::free, category::host, "aten::item", free});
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
  std::shared_ptr<TimeBreakdown> breakdown = std::make_shared<TimeBreakdown>(space.budget());

 private:
  void book(const BreakdownRow& row) {
    const auto same = std::ranges::find_if(breakdown->rows, [&](const BreakdownRow& other) {
      return other.kind == row.kind && other.name == row.name;
    });
    if (same == breakdown->rows.end()) {
      breakdown->rows.push_back(row);
    } else {
      same->time += row.time;
    }
  }

  void summarise(IterationKind own) {
    std::vector<Iteration> all;
    for (const Iteration one : breakdown->own_iterations().all()) {
      if (one.kind == own) all.push_back(one);
    }
    if (all.empty()) return;
    std::ranges::stable_sort(all, {}, [](const Iteration& one) { return one.usual().total(); });
    breakdown->kinds.push_back({.kind = own,
                                .count = std::ssize(all),
                                .fastest = all.front().usual().total(),
                                .median = all[all.size() / 2],
                                .slowest = all.back()});
  }
};

// Three steps in 2.5 ms, with gaps from 100 to 300, 800 to 1,400 and 1,900 to 2,100 µs.
inline void add_three_steps(MadeCapture& capture) {
  for (Nanos start = second; const Nanos free : {200 * microsecond, 600 * microsecond, 200 * microsecond})
    start = capture.add_step(start, free);
  capture.work->memory = {{second, 1 << 20, 4 << 20},
                          {second + millisecond, 3 << 20, 4 << 20},
                          {second + (1500 * microsecond), 2 << 20, 8 << 20},
                          {second + (2500 * microsecond), 1 << 20, 8 << 20}};
}

inline Path page_of_three_steps(MadeCapture& capture) {
  add_three_steps(capture);
  return capture.summarised_page();
}

}  // namespace ada::test
