#include "stages/capture/collective_parts.hpp"
#include "stages/capture/event_batch.hpp"
#include "stages/capture/kernel_sweep.hpp"
#include "stages/capture/memory.hpp"
#include "stages/capture/source_lines.hpp"
#include "stages/capture/step_clock.hpp"
#include "stages/capture/timeline_analysis.hpp"
#include "tests/stages/made_rows.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(MadeRows, "events become kinds and launches, gaps and blame, one stage after another") {
  const std::string text = read_file(fixture("train_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json"));
  capture::TimelineEvents events(space, dump, *catalog);
  capture::EventKeys keys;
  capture::EventBatch batch(keys, {});
  CHECK_FALSE(batch.add(R"({"ph": "X", "ts": 1, "dur": 1}, {"ph": )"));
  REQUIRE(batch.add(text.substr(1, text.rfind(']') - 1)));
  batch.move_to(events, dump.problems);
  CHECK(dump.records == 48);
  CHECK(events.user_files.size() == 2);

  const capture::TimelineFacts facts = capture::classify(events, std::nullopt, 0);
  CHECK(std::ranges::count(catalog->tracks, "Host", &Track::process) == 2);
  const capture::LaunchSorter launches = capture::join_launches(events, space, true);
  CHECK(dump.link_ends.size() == 12);
  CHECK(launches.cursor()->launch - launches.cursor()->issue == 100 * microsecond);

  DeviceWork work(space.budget());
  const capture::DeviceTasks tasks = capture::sweep_devices(events, facts, launches, space, work, nullptr);
  CHECK(tasks.gaps.size() == 3);
  CHECK(tasks.computing == 6 * millisecond);

  dump.spans.append(std::move(events.other_spans));
  capture::HostSweep sweep(*catalog, facts, tasks.gaps, {});
  sweep.add(rows());
  const capture::HostAnswers answers = std::move(sweep).finish();
  CHECK(answers.loading_data == 3 * millisecond);
  CHECK(answers.longest_gaps.at(1).largest_part.source == "train.py(41): train");
}

TEST_CASE_FIXTURE(MadeRows, "a collective takes only its own group's parts, and their union") {
  capture::CollectiveSplitter::Parts parts(space);
  for (const capture::CollectivePart& part : std::vector<capture::CollectivePart>{
           {0, 50, 1, 4, false}, {50, 80, 1, 4, true}, {60, 90, 1, 4, true}, {10, 99, 3, 7, false}})
    parts.add(part);
  parts.finish();
  const std::vector<PlaceId> groups{0, 0, 2, 2};
  capture::CollectiveSorter done(space);
  capture::CollectiveSplitter splitter(parts, groups, done);
  splitter.add({.start = 0, .duration = 100}, 0);
  splitter.add({.start = 5, .duration = 100}, 2);
  splitter.add({.start = 200, .duration = 10}, 0);
  splitter.finish();
  std::vector<Collective> all;
  for (auto next = done.cursor(); next; next.advance()) all.push_back(*next);
  CHECK(figures_of(all, &Collective::transfer) == Figures{40, 0, -1});
  CHECK(figures_of(all, &Collective::waited_for) == Figures{4, 7, -1});
}

TEST_CASE("kernels are reduced by step, and a twin counts only where it stands alone") {
  using capture::Part;
  SortSpace space{Budget{}};
  StepIndex step_index;
  capture::Index index(0, step_index);
  Dump dump(space, index.catalog);
  dump.device_work = std::make_shared<DeviceWork>(space.budget());
  capture::Kernels kernels(space, dump, index);
  const auto add = [&](Nanos start, Nanos end, const char* step, Part part) {
    kernels.add({start, end, index.groups[index.add_group({.type = "op"})].kind_id,
                 index.add_place({.step = step, .part = part})},
                "hcom_a");
  };
  add(0, 30, "1", Part::computing);
  add(20, 50, "1", Part::communication);
  add(21, 49, "1", Part::twin);
  add(100, 110, "2", Part::twin);
  CHECK(kernels.finish().size() == 1);
  dump.spans.finish();
  std::vector<Row> rows;
  RowReader(dump.spans, *index.catalog).read(rows, 10);
  capture::KernelSweep sweep(index, Filter({}, *index.catalog, 0));
  for (const Row& row : rows) sweep.add(row);
  const std::vector<StepTime> steps = std::move(sweep).finish().steps;
  CHECK(rows.size() == 3);
  CHECK(figures_of(steps, &StepTime::overlapped) == Figures{10, 0});
  CHECK(figures_of(steps, &StepTime::free) == Figures{50, 0});
}

TEST_CASE("a task is of the step that issued it, unless that was long before") {
  const capture::StepClock clock({{1, {10, 19}}, {2, {20, 29}}, {3, {30, 39}}, {4, {40, 49}}});
  CHECK(clock.step_at(5) == no_step);
  CHECK(clock.step_of_task(25, 15) == 1);
  CHECK(clock.step_of_task(45, 15) == 4);
  CHECK(clock.step_of_task(25, std::nullopt) == 2);
}

TEST_CASE("a source line has as much of its path as tells its file from the others") {
  const std::set<std::string, std::less<>> files{"/a/x/net.py", "/b/x/net.py", "/b/y/net.py",
                                                 "/b/run (2).py"};
  const capture::SourceLines lines(files);
  CHECK(lines.line_of("/b/run (2).py(3): f") == "run (2).py(3): f");
  CHECK(lines.line_of("/b/y/net.py(3): f") == "y/net.py(3): f");
  CHECK(lines.line_of("/a/x/net.py(3): f") == "a/x/net.py(3): f");
  CHECK(lines.line_of("torch/net.py(3): f").empty());
}

TEST_CASE("the memory peak is the allocator's, within the window, with what lives on its device") {
  capture::MemoryLog log{Budget{}};
  log.add_record("PTA+GE", 0, {5, 900, 0});
  log.add_record("PTA", 0, {10, 500, 0});
  log.add_record("PTA", 1, {30, 400, 0});
  log.add_allocation("early", 0, 7, -1, 11);
  log.add_allocation("gone", 0, 8, 1, 10);
  log.add_allocation("elsewhere", 1, 9, 1, -1);
  CHECK(log.peak_within({})->at.allocated == 500);
  CHECK(figures_of(log.peak_within({})->alive, &capture::MemoryPeak::Holder::bytes) == Figures{7});
  CHECK(figures_of(log.peak_within({20, 40})->alive, &capture::MemoryPeak::Holder::bytes) == Figures{9});
  CHECK_FALSE(log.peak_within({50, 60}));
}

}  // namespace ada::test
