#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

#include "core/time/time.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {

// How many of `count` items in a row one must stand for, so that there are at most `most`.
inline std::size_t stride_for(std::size_t count, std::size_t most) {
  return std::max<std::size_t>(1, (count + most - 1) / most);
}

// A stretch of time as a page counts it, or null if it is empty.
inline Json stretch_json(Nanos start, Nanos end, Nanos origin) {
  return end > start ? Json{{"start", to_micros(start - origin)}, {"end", to_micros(end - origin)}} : Json();
}

// The first items, as far as their JSON fits in `room` bytes: {"items": [...], "count": how many there were}.
template <class Items, class JsonOf>
Json list_within(std::size_t room, const Items& items, JsonOf json_of_item) {
  Json kept = Json::array();
  for (std::size_t used = 0; const auto& item : items) {
    Json json = json_of_item(item);
    used += embedded(json).size() + 1;
    if (used > room) break;
    kept.push_back(std::move(json));
  }
  return {{"items", std::move(kept)}, {"count", std::distance(items.begin(), items.end())}};
}

}  // namespace ada
