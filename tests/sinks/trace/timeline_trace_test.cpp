#include <fmt/core.h>

#include "tests/sinks/output/made_timeline.hpp"
#include "tests/support/json.hpp"
#include "tests/support/perfetto.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

struct TimelineTrace : MadeTimeline {
  using MadeTimeline::MadeTimeline;

  NativeTrace trace(const FilterOptions& filter = {}) {
    return parse_perfetto(read_file(report(make_perfetto_sink, {.filter = filter})));
  }

  // Two launches: one where its call begins, and one within a call.
  void add_launches() {
    span(main_thread, "aten::add", 10, 50, "main.py(3): train",
         {{"Call stack", "main.py(3): train"}, {"Size", "12"}});
    span(queue_thread, "launch", 60, 70);
    span(stream, "Add", 100, 150, "2,3");
    source(5, queue_thread, 60);
    target(5, stream, 100);
    span(queue_thread, "launch", 200, 230);
    span(stream, "Mul", 300, 390);
    source(4, queue_thread, 210);
    target(4, stream, 300);
  }
};

std::string slice_text(const NativeTrace::Slice& slice) {
  return fmt::format("{} {}", slice.name, slice.start - MadeTimeline::epoch);
}

Strings slice_texts(const NativeTrace& trace) {
  Strings texts;
  for (const NativeTrace::Slice& slice : trace.slices) texts.push_back(slice_text(slice));
  return texts;
}

Strings flow_texts(const NativeTrace& trace) {
  Strings texts;
  for (const auto& [from, to] : trace.flows)
    texts.push_back(slice_text(trace.slices[from]) + " > " + slice_text(trace.slices[to]));
  return texts;
}

TEST_CASE_FIXTURE(TimelineTrace, "a timeline takes the dump's place, with categories and arguments") {
  add_launches();
  const NativeTrace found = trace();
  CHECK(found.tracks == Strings{"Host", "Host/Thread 7", "Host/Thread 8", "NPU 0", "NPU 0/Stream 2"});
  CHECK(slice_texts(found) ==
        Strings{"aten::add 10", "launch 60", "Add 100", "launch 200", "flow start 210", "Mul 300"});
  CHECK(found.slices[0].category == "cpu_op");
  CHECK(Json(found.slices[0].arguments) ==
        Json{{"Call stack", "main.py(3): train"}, {"Size", "12"}, {"source", "main.py(3): train"}});
  CHECK(Json(found.slices[2].arguments) == Json{{"shapes", "2,3"}});
  CHECK(flow_texts(found) == Strings{"launch 60 > Add 100", "flow start 210 > Mul 300"});
}

TEST_CASE_FIXTURE(TimelineTrace, "a call stack is stored once, and a number keeps its text") {
  const std::string stack(5000, 's');
  for (Nanos i = 0; i < 100; ++i)
    span(main_thread, fmt::format("op{}", i), i, i + 1, "", {{"Call stack", stack}});
  span(main_thread, "odd", 200, 201, "",
       {{"a", "007"}, {"b", "-1"}, {"c", "99999999999999999999"}, {"d", "0"}});
  const NativeTrace found = trace();
  CHECK(found.values.size() == 4);
  CHECK(found.slices[99].arguments.at("Call stack") == stack);
  CHECK(Json(found.slices[100].arguments) ==
        Json{{"a", "007"}, {"b", "-1"}, {"c", "99999999999999999999"}, {"d", "0"}});
}

TEST_CASE_FIXTURE(TimelineTrace, "each target gets a flow from its source, and an end alone gets nothing") {
  for (const Nanos time : {0, 40}) {
    span(queue_thread, "launch", time, time + 5);
    source(1, queue_thread, time);
  }
  for (const Nanos time : {10, 20, 50}) {
    span(stream, "Task", time, time + 5);
    target(1, stream, time);
  }
  source(2, queue_thread, 70);
  target(3, stream, 80);
  const NativeTrace found = trace();
  CHECK(found.slices.size() == 5);
  CHECK(flow_texts(found) == Strings{"launch 0 > Task 10", "launch 0 > Task 20", "launch 40 > Task 50"});
}

TEST_CASE_FIXTURE(TimelineTrace,
                  "a task that the clocks put before its launch is still the end of its flow") {
  span(stream, "Task", 10, 20);
  span(queue_thread, "launch", 12, 15);
  source(1, queue_thread, 12);
  target(1, stream, 10);
  CHECK(flow_texts(trace()) == Strings{"flow start 9 > Task 10"});
}

TEST_CASE_FIXTURE(TimelineTrace, "a filter leaves no flow half drawn") {
  add_launches();
  CHECK(slice_texts(trace({.to = 250})) == Strings{"aten::add 10", "launch 60", "Add 100", "launch 200"});
  CHECK(flow_texts(trace({.from = 65})).size() == 2);  // the first call reaches into the window
  CHECK(slice_texts(trace({.from = 220})) == Strings{"launch 200", "Mul 300"});
  CHECK(flow_texts(trace({.from = 220})).empty());
  CHECK(trace({.op = "Mul"}).tracks == Strings{"NPU 0", "NPU 0/Stream 2"});
}

TEST_CASE_FIXTURE(TimelineTrace, "a counter enters the window with the value that it had") {
  sample(0, 10, 800);
  sample(0, 20, 1800);
  sample(1, 60, -0.5);
  sample(0, 100, 900);
  Strings texts;
  for (const auto& [track, time, value] : trace({.from = 50, .to = 100}).samples)
    texts.push_back(fmt::format("{} {} {}", track, time - epoch, value));
  CHECK(texts == Strings{"NPU 0/MHz 50 1800", "NPU 0/Memory 60 -0.5"});
  CHECK(trace().samples.size() == 4);
}

TEST_CASE("one launch of very many tasks keeps every flow, with the same bytes in any budget") {
  constexpr Nanos tasks = 5000;
  Strings files;
  for (const Budget& budget : {Budget{}, Budget{.memory = 1 << 10, .run_length = 256}}) {
    TimelineTrace made(budget);
    made.span(MadeTimeline::queue_thread, "replay", 0, 5);
    made.source(1, MadeTimeline::queue_thread, 0);
    for (Nanos i = 1; i <= tasks; ++i) {
      made.span(MadeTimeline::stream, "Task", i * 10, (i * 10) + 5);
      made.target(1, MadeTimeline::stream, i * 10);
    }
    files.push_back(read_file(made.report(make_perfetto_sink)));
  }
  CHECK(parse_perfetto(files[0]).flows.size() == tasks);
  CHECK((files[0] == files[1]));
}

TEST_CASE_FIXTURE(TimelineTrace, "Perfetto finds a timeline's threads, arguments, flows and counters" *
                                     needs_trace_processor()) {
  add_launches();
  sample(0, 20, 1800);
  sample(0, 90, 0.5);
  const Strings queries{
      "select p.name, t.name, t.tid from thread t join process p using (upid) where t.name != '' and tid != "
      "0 order by tid",
      "select key, display_value from slice join args using (arg_set_id) where name = 'aten::add' order by "
      "key",
      "select a.name, b.name, b.category, b.dur from flow join slice a on a.id = slice_out "
      "join slice b on b.id = slice_in order by b.ts",
      "select p.name, t.name, ts % 1000, value from counter join process_counter_track t on t.id = track_id "
      "join process p using (upid) order by ts"};
  const std::vector<Rows> whole = query_trace(report(make_perfetto_sink), queries);
  CHECK(whole[0] == Rows{{"Host", "Thread 7", "7"}, {"Host", "Thread 8", "8"}});
  CHECK(whole[1] == Rows{{"debug.Call stack", "main.py(3): train"},
                         {"debug.Size", "12"},
                         {"debug.source", "main.py(3): train"}});
  CHECK(whole[2] == Rows{{"launch", "Add", "AI_CORE", "50"}, {"flow start", "Mul", "AI_CORE", "90"}});
  CHECK(whole[3] == Rows{{"NPU 0", "MHz", "20", "1800"}, {"NPU 0", "MHz", "90", "0.5"}});

  const std::vector<Rows> cut = query_trace(report(make_perfetto_sink, {.filter = {.from = 80}}), queries);
  CHECK(cut[2] == Rows{{"flow start", "Mul", "AI_CORE", "90"}});
}

}  // namespace
}  // namespace ada::test
