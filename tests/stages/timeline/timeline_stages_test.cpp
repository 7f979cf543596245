#include "stages/memory/memory_log.hpp"
#include "stages/tasks/task_sweep.hpp"
#include "stages/timeline/launches/collective_splitter.hpp"
#include "stages/timeline/launches/gap_finder.hpp"
#include "stages/timeline/records/source_lines.hpp"
#include "tests/stages/made_rows.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(MadeRows, "a gap is cut at its task's issue and launch, on each device by itself") {
  GapSorter gaps(space);
  GapFinder finder(gaps, 0);
  const TaskLaunch early{.launch = 5, .issue = 2, .released = 5};
  const TaskLaunch late{.launch = 70, .issue = 40, .released = 70};
  finder.add({.span = {10, 20}, .device = 0, .launch = &early});
  finder.add({.span = {15, 90}, .device = 1});
  finder.add({.span = {80, 85}, .device = 0, .launch = &late});
  finder.add({.span = {95, 99}, .device = 1});
  gaps.finish();
  std::vector<DeviceGap> all;
  for (auto gap = gaps.cursor(); gap; gap.advance()) all.push_back(*gap);
  CHECK(figures_of(all, &DeviceGap::start) == Figures{0, 20, 90});
  CHECK(all.at(0).is_lead_in);
  CHECK(figures_of(all.at(1).by_cause(), &Window::to) == Figures{40, 70, 80, 80});
  CHECK(figures_of(all.at(2).by_cause(), &Window::from) == Figures{95, 95, 95, 90});
}

TEST_CASE_FIXTURE(MadeRows, "a collective takes only its own group's parts, and their union") {
  using enum PartAction;
  CollectiveSorter done(space);
  CollectiveSplitter splitter(done);
  splitter.add(CollectiveSplitter::Part{0, 50, 0, 1, wait, 4});
  splitter.add(Collective{.start = 0, .duration = 100}, 0);
  splitter.add(Collective{.start = 5, .duration = 100}, 2);
  splitter.add(CollectiveSplitter::Part{10, 99, 2, 3, wait, 7});
  splitter.add(CollectiveSplitter::Part{50, 80, 0, 1, transfer, -1});
  splitter.add(CollectiveSplitter::Part{60, 90, 0, 1, transfer, -1});
  splitter.add(Collective{.start = 200, .duration = 10}, 0);
  splitter.finish();
  std::vector<Collective> all;
  for (auto next = done.cursor(); next; next.advance()) all.push_back(*next);
  CHECK(figures_of(all, &Collective::transfer) == Figures{40, 0, -1});
  CHECK(figures_of(all, &Collective::waited_for) == Figures{4, 7, -1});
}

TEST_CASE("kernels are reduced by step, and a collective's kernel counts only where it stands alone") {
  SortSpace space{Budget{}};
  DeviceWork work(space.budget());
  TaskIndex index("NPU", 0, work.step_index);
  TaskStore tasks(space, index, work);
  const auto add = [&](Nanos start, Nanos end, StepNumber step, TaskRole role) {
    tasks.add({start, end, index.signatures[index.add_signature({.type = "op"})].kind,
               index.add_place({.step = step, .role = role})},
              {"allReduce"});
  };
  add(0, 30, 1, TaskRole::computing);
  add(20, 50, 1, TaskRole::communication);
  add(21, 49, 1, TaskRole::collective_kernel);
  add(100, 110, 2, TaskRole::collective_kernel);
  tasks.finish();
  index.finish();
  CHECK(tasks.collectives.size() == 1);
  std::vector<Row> rows;
  RowReader(tasks.spans, *index.catalog).read(rows, 10);
  TaskSweep sweep(index, Filter({}, *index.catalog, 0));
  for (const Row& row : rows) sweep.add(row);
  const std::vector<StepTime> steps = std::move(sweep).finish().steps;
  CHECK(rows.size() == 3);
  CHECK(figures_of(steps, &StepTime::overlapped) == Figures{10, 0});
  CHECK(figures_of(steps, &StepTime::free) == Figures{50, 0});
}

TEST_CASE("a task is of the step that issued it, unless that was long before") {
  StepIndex clock;
  clock.set_host_steps({{1, {10, 19}}, {2, {20, 29}}, {3, {30, 39}}, {4, {40, 49}}});
  CHECK(clock.at(5) == no_step);
  CHECK(clock.of_task(25, 15) == 1);
  CHECK(clock.of_task(45, 15) == 4);
  CHECK(clock.of_task(25, std::nullopt) == 2);
}

TEST_CASE("a source line has as much of its path as tells its file from the others") {
  const std::set<std::string, std::less<>> files{"/a/x/net.py", "/b/x/net.py", "/b/y/net.py",
                                                 "/b/run (2).py"};
  const SourceLines lines(files);
  CHECK(lines.line_of("/b/run (2).py(3): f") == "run (2).py(3): f");
  CHECK(lines.line_of("/b/y/net.py(3): f") == "y/net.py(3): f");
  CHECK(lines.line_of("/a/x/net.py(3): f") == "a/x/net.py(3): f");
  CHECK(lines.line_of("torch/net.py(3): f").empty());
}

TEST_CASE("the memory peak is within the window, with what lives on its device") {
  MemoryLog log{Budget{}};
  log.add_record(0, {10, 500, 0});
  log.add_record(1, {30, 400, 0});
  log.add_allocation("early", 0, 7, -1, 11);
  log.add_allocation("gone", 0, 8, 1, 10);
  log.add_allocation("elsewhere", 1, 9, 1, -1);
  CHECK(log.peak_within({})->at.allocated == 500);
  CHECK(figures_of(log.peak_within({})->alive, &MemoryPeak::Holder::bytes) == Figures{7});
  CHECK(figures_of(log.peak_within({20, 40})->alive, &MemoryPeak::Holder::bytes) == Figures{9});
  CHECK_FALSE(log.peak_within({50, 60}));
}

}  // namespace ada::test
