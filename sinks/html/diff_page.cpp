#include "sinks/html/diff_page.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>

#include "sinks/html/html_names.hpp"
#include "sinks/html/html_notes.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {
namespace {

constexpr std::size_t most_list_items = 1000;

// A copy in which every list and text is short enough for a page. Lists come with their largest items first.
Json shortened_copy(const Json& value) {
  if (value.is_string()) return abridged(value.get_ref<const std::string&>(), 600);
  if (!value.is_structured()) return value;
  Json copy(value.type());
  for (const auto& item : value.items()) {
    if (value.is_object()) {
      copy[item.key()] = shortened_copy(item.value());
    } else if (copy.size() < most_list_items) {
      copy.push_back(shortened_copy(item.value()));
    }
  }
  return copy;
}

}  // namespace

std::string diff_page(std::string_view title, const Json& diff, std::span<const Table> tables) {
  Json data = shortened_copy(diff);
  data.emplace("change_count", diff.at("changes").size());  // unless the caller has cut the list already
  data["tables"] = page_json(tables);
  return html_page(title, data, {"diff.css", "charts/movements.js", "diff.js"});
}

}  // namespace ada
