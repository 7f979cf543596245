#pragma once

#include <nlohmann/json.hpp>

#include <initializer_list>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sinks/tables/json_views.hpp"

// A web page, and the means to keep its data within a size.
namespace ada {

// A page that needs no other file. `files` names scripts and style sheets in sinks/html/page/, or whole
// folders of them such as "charts/". They follow common/ in the order given, and find `data` under that name.
std::string html_page(std::string_view title, const Json& data,
                      std::initializer_list<std::string_view> files);

// `data` as a page holds it.
std::string embedded(const Json& data);

// `text`, without its middle if it would take more than about `room` bytes of a page.
std::string abridged(std::string_view text, std::size_t room = 300);

// The names that a page uses, each once, in order of first use.
class PageNames {
 public:
  // `name` outlives this object.
  std::size_t place_of(std::string_view name);

  Json texts() &&;

 private:
  std::map<std::string_view, std::size_t> places_;
  std::vector<std::string> texts_;
};

// A time range, counted from `origin`, or null if it is empty.
inline Json stretch_json(Nanos start, Nanos end, Nanos origin) {
  return end > start ? Json{{"start", to_micros(start - origin)}, {"end", to_micros(end - origin)}} : Json();
}

// The first items, as far as their JSON fits in `room` bytes: {"items": [...], "count": how many there were}.
template <class Items, class JsonOf>
Json list_within(std::size_t room, Items&& items, JsonOf json_of_item) {
  Json kept = Json::array();
  for (std::size_t used = 0; const auto& item : items) {
    Json json = json_of_item(item);
    used += embedded(json).size() + 1;
    if (used > room) break;
    kept.push_back(std::move(json));
  }
  return {{"items", std::move(kept)}, {"count", static_cast<std::int64_t>(std::ranges::distance(items))}};
}

}  // namespace ada
