#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "grammars/chrome_trace/event.hpp"

namespace ada::chrome_trace {

// Which of an event's values is what. They count from 1, and 0 is for one that it lacks.
struct Fields {
  std::uint32_t phase = 0, name = 0, category = 0, pid = 0, tid = 0, start = 0, duration = 0, id = 0,
                label = 0;
  std::array<std::uint32_t, Selection::most_args> selected_args{};
  std::vector<std::pair<std::string, std::uint32_t>> all_args;  // if the selection needs them
};

// Parses one event in full, and puts its values, as written, behind the first of `values`. Nothing if it is
// no valid object.
std::optional<Fields> read_fields(std::string_view event, const Selection& selection,
                                  std::vector<std::string_view>& values);

}  // namespace ada::chrome_trace
