#pragma once

#include <functional>
#include <string_view>

#include "core/model/phase.hpp"

// The ops report read back, for comparing.
namespace ada::ops_csv {

struct Row {
  std::string_view op;
  std::string_view event;
  Phase phase;
  std::int64_t count;
  Nanos self;
  Nanos first_self;
};

// `start` is the start of a file.
bool has_header(std::string_view start);

// Throws a ContentError that names the line and the column.
void parse(std::string_view text, const std::function<void(const Row&)>& take);

}  // namespace ada::ops_csv
