#pragma once

#include <functional>
#include <string_view>

#include "core/model/table.hpp"

namespace ada {

// All rows of the columns that have a header, in pieces. Numbers are as the vendors write them: at most three
// decimals and no padding, as in 100 and 7.84.
void write_csv(const Table& table, const std::function<void(std::string_view)>& write);

}  // namespace ada
