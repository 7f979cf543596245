#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sinks/tables/json_views.hpp"

namespace ada {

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

}  // namespace ada
