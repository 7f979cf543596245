#pragma once

namespace ada {

// Starts fetching a cache line. Loops ask for many before they use any, so that the misses overlap.
inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops a loop that does nothing but prefetch
}

}  // namespace ada
