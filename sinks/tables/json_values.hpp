#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "sinks/tables/json_views.hpp"

namespace ada {

template <class Value>
Json value_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace ada
