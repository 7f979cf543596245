#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/catalog.hpp"

// Events in the JSON of Chrome's trace format, whoever wrote them.
namespace ada::chrome_trace {

inline constexpr std::int64_t absent = -1;

// What a reader wants of events. All else is passed over.
struct Selection {
  static constexpr std::size_t most_args = 24;

  std::span<const std::string_view> args;   // an arg is known by its place among these
  std::span<const std::string_view> flows;  // categories
  bool all_args = false;
  bool counters = false;
};

// The selected args of one event. Nothing is converted before it is asked for.
struct Args {
  // As the JSON has it. Empty if the event lacks it.
  [[nodiscard]] std::string_view written(std::size_t place) const { return values[value_of_arg[place]]; }
  // A whole number from 0 up, quoted or not, or else `absent`.
  [[nodiscard]] std::int64_t count(std::size_t place) const {
    return value_of_arg[place] == 0 ? absent : count_of(written(place));
  }
  [[nodiscard]] std::int64_t count_of(std::string_view value) const;

  const std::string_view* values = nullptr;  // all of the event's, behind an empty one
  const std::uint32_t* value_of_arg = nullptr;
  const char* text_end = nullptr;  // reading up to here is safe
};

// The texts are borrowed.
struct Event {
  char phase = 0;  // X a span, s and f the ends of a flow, C a counter, i an instant, M a name
  std::string_view name;
  std::string_view category;
  std::int64_t pid = 0;
  std::int64_t tid = 0;
  Nanos start = absent;
  Nanos duration = absent;
  std::uint64_t flow = 0;  // stands for the flow's id, which is any text
  std::string_view label;  // of an M event

  Args args;
  std::span<const Argument> all_args;  // with their values as written, if they are selected or of a counter
};

using EventHandler = std::function<void(const Event&)>;

// The text of a value as it is written: a string loses its quotes and escapes, and null is empty.
std::string text_of(std::string_view written);

}  // namespace ada::chrome_trace
