#pragma once

#include <string>
#include <string_view>

namespace ada {

// A name that all ops share which do the same work for different cards or libraries. For any other op, it is
// the op's own.
std::string common_name_of(std::string_view op);

}  // namespace ada
