#pragma once

#include <span>

#include "core/model/span.hpp"

namespace ada {

// Puts spans into report order. It is quickest for spans that come in order of their ends, as a log has them.
void sort_run(std::span<Span> spans);

}  // namespace ada
