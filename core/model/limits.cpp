#include "core/model/limits.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"

namespace ada {

void Limit::refuse() const {
  throw ContentError(fmt::format("over the limit of {} {}", most, what),
                     "Real profiles stay far below this limit. Check that the file is intact, or split it.");
}

}  // namespace ada
