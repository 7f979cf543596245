#pragma once

#include <algorithm>
#include <span>

namespace ada {

// Starts fetching a cache line, so that its miss overlaps with other work.
inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops a loop that does nothing but prefetch
}

// The item some way on, or else the last. A loop fetches for that one while it works on its own, which hides
// more of the wait than fetching for all items first.
template <class Item>
const Item& item_ahead(std::span<Item> items, std::size_t index, std::size_t distance) {
  return items[std::min(index + distance, items.size() - 1)];
}

}  // namespace ada
