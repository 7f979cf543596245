#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "sinks/tables/json_views.hpp"

namespace ada {

// A page that needs no other file. `files` names scripts and style sheets in sinks/html/page/, or whole
// folders of them such as "charts/". They follow common/ in the order given, and find `data` under that name.
std::string html_page(std::string_view title, const Json& data,
                      std::initializer_list<std::string_view> files);

// `data` as a page holds it.
std::string embedded(const Json& data);

}  // namespace ada
