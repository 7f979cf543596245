#pragma once

#include <cstddef>
#include <functional>

namespace ada {

// The cores that this process may run on, or its container's CPU quota if that is less.
std::size_t available_threads();

// Runs `work` with a pool of that many threads, the caller's included, for all graphs within it.
void with_threads(std::size_t threads, const std::function<void()>& work);

}  // namespace ada
