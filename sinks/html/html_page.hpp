#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "sinks/tables/json_views.hpp"

namespace ada {

// A page that needs no other file. `files` names scripts and style sheets in sinks/html/page/, which follow
// those that every page has, in the order given. The scripts find `data` under that name.
std::string html_page(std::string_view title, const Json& data,
                      std::initializer_list<std::string_view> files);

// `data` as a page holds it.
std::string embedded(const Json& data);

}  // namespace ada
