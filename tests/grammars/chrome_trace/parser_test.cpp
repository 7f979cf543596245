#include "grammars/chrome_trace/parser.hpp"

#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "grammars/chrome_trace/layouts.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr auto wanted_args = std::to_array<std::string_view>({"Call stack", "count"});
constexpr auto wanted_flows = std::to_array<std::string_view>({"launch"});
constexpr chrome_trace::Selection everything{wanted_args, wanted_flows, true, true};

constexpr auto sample_events = std::to_array<std::string_view>(
    {R"({"ph": "X", "name": "a\"b", "pid": 1, "tid": "2", "ts": "10.500", "dur": 2e1, "args": {"count": 3}})",
     R"({"ph": "X", "name": "乘", "pid": 1, "tid": 2, "ts": 11, "dur": 1, "args": null})",
     R"({"ph": "X", "name": "c", "pid": 1, "tid": 2, "ts": 11, "dur": 1, "args": {}})",
     R"({"ph":"X","name":"d","ts":1,"dur":1,"args":{"dims":[[1, 2],["x", "[y"]],"Call stack":"a.py(1): f;\r\nb"}})",
     "{\n  \"ph\": \"s\",\n  \"cat\": \"launch\",\n  \"id\": \"40064866714313031679\",\n  \"ts\": 5\n}"});

// Layouts are used only for events that have this much text behind them.
const std::string room_for_vectors(40, ' ');

// A line for each event, and one more if the text is not all events.
Strings events_in(chrome_trace::EventParser& parser, std::string_view text) {
  // In a buffer of just its size, so that a sanitizer sees any read past the end.
  const std::vector<char> bytes(text.begin(), text.end());
  Strings events;
  const bool is_whole = parser.parse({bytes.data(), bytes.size()}, [&](const chrome_trace::Event& event) {
    events.push_back(fmt::format("{} {} {} {} {} {} {} {} {}", int{event.phase}, event.name, event.category,
                                 event.tid, event.start, event.duration, event.flow, event.args.written(0),
                                 event.args.count(1)));
    for (const auto& [name, value] : event.all_args) events.back() += fmt::format(" {}={}", name, value);
  });
  if (!is_whole) events.emplace_back("damaged");
  return events;
}

Strings events_in(std::string_view text) {
  chrome_trace::EventParser parser(everything);
  return events_in(parser, text);
}

TEST_CASE("an event of a known layout gives its own values") {
  CHECK(events_in(R"({"ph": "X", "name": "a", "ts": 1, "dur": 2, "args": {"count": 3}},
                     {"ph": "X", "name": "b\\", "ts": 4.5, "dur": 6, "args": {"count": 70}})" +
                  room_for_vectors) ==
        Strings{"88 a  0 1000 2000 0  3 count=3", "88 b\\  0 4500 6000 0  70 count=70"});
}

TEST_CASE("a layout is recognised whatever the lengths of its values, and only with their types") {
  const std::string_view event = R"({"a": "x", "b": 1})";
  chrome_trace::Layouts layouts;
  REQUIRE(layouts.learn(event, std::array{event.substr(6, 3), event.substr(16, 1)}) == 0);
  std::array<std::string_view, chrome_trace::Layouts::most_values> values;
  std::string text;
  const auto match = [&](std::string_view front) {
    text = fmt::format("{:100}", front);
    return layouts.match(text, values);
  };
  CHECK(match(R"({"a": "乘\"", "b": -1.5e+3}, {)").value().length == 28);
  CHECK(values[0] == R"("乘\"")");
  CHECK(values[1] == "-1.5e+3");
  CHECK_FALSE(match(R"({"a": 1, "b": 1})"));
  CHECK_FALSE(match(R"({"a": "x", "b": 1)"));
}

// The event cut at each byte, without it, and with each sort of byte before it or in its place.
Strings variants_of(std::string_view event) {
  Strings changed;
  for (std::size_t at = 0; at < event.size(); ++at) {
    changed.emplace_back(event.substr(0, at));
    changed.push_back(std::string(event).erase(at, 1));
    for (const char byte : std::string_view("\"\\,:{}[] \n7eX\xFF")) {
      changed.push_back(std::string(event).insert(at, 1, byte));
      changed.push_back(std::string(event).replace(at, 1, 1, byte));
    }
  }
  return changed;
}

TEST_CASE("what a parser makes of an event, sound or damaged, does not depend on the layouts that it knows") {
  chrome_trace::EventParser experienced(everything);
  for (const std::string_view event : sample_events) REQUIRE(events_in(experienced, event).size() == 1);
  for (const std::string_view event : sample_events) {
    for (const std::string& text : variants_of(event)) {
      CAPTURE(text);
      for (const std::string& whole : {text, text + room_for_vectors})
        REQUIRE(events_in(experienced, whole) == events_in(whole));
    }
  }
}

TEST_CASE("a span or a damaged event is not passed over with the unwanted counters that it looks like") {
  const std::string_view counter = R"({"name": "HBM 0", "ts": "10.500", "args": {"value": 25}, "ph": "C"})";
  chrome_trace::EventParser parser({wanted_args, wanted_flows});
  REQUIRE(events_in(parser, fmt::format("{0}, {0}, {1}", counter, sample_events[0])).size() == 1);
  for (const std::string& text : variants_of(counter)) {
    CAPTURE(text);
    REQUIRE(events_in(parser, fmt::format("{}, {}", counter, text)) == events_in(parser, text));
  }
}

TEST_CASE("events are read whose keys never repeat, or are too many or too long for a layout") {
  std::string many_keys;
  for (int key = 0; key < 200; ++key) many_keys += fmt::format(R"("k{}": 0, )", key);
  chrome_trace::EventParser parser({wanted_args, wanted_flows});
  for (int count = 0; count < 3000; ++count) {
    const std::string keys = count % 100 == 0 ? many_keys : fmt::format(R"("{:{}}": 0, )", count, count % 90);
    const std::string event =
        fmt::format(R"({{"ph": "X", "ts": 1, "dur": 1, "args": {{{}"count": {}}}}})", keys, count);
    REQUIRE(events_in(parser, fmt::format("{0}, {0}{1}", event, room_for_vectors)) ==
            Strings(2, fmt::format("88   0 1000 1000 0  {}", count)));
  }
}

TEST_CASE("long ids of flows stay apart, and neighbours stay in order") {
  std::vector<std::uint64_t> ids;
  chrome_trace::EventParser parser(everything);
  for (const char* id : {"40064866714313031679", "40064866718607998975", "50064866714313031679"})
    parser.parse(fmt::format(R"({{"ph": "s", "cat": "launch", "id": "{}"}})", id),
                 [&](const chrome_trace::Event& event) { ids.push_back(event.flow); });
  REQUIRE(ids.size() == 3);
  CHECK(ids[1] - ids[0] == std::uint64_t{1} << 32);
  CHECK(ids[2] != ids[0]);
}

}  // namespace
}  // namespace ada::test
