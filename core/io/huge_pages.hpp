#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace ada {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20;

// For tables that each record looks into at another place. With small pages, most such looks also miss the
// processor's cache of addresses. Huge pages are advice, which the kernel may ignore.
template <class Value>
struct HugePageAllocator {
  using value_type = Value;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(HugePageAllocator<Other> /*other*/) {}
  bool operator==(const HugePageAllocator&) const = default;

  Value* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(Value);
    if (bytes < huge_page_size) return std::allocator<Value>().allocate(count);
    void* start = ::operator new(bytes, alignment);
    ::madvise(start, bytes, MADV_HUGEPAGE);
    return static_cast<Value*>(start);
  }

  void deallocate(Value* values, std::size_t count) {
    if (count * sizeof(Value) < huge_page_size) {
      std::allocator<Value>().deallocate(values, count);
    } else {
      ::operator delete(values, alignment);
    }
  }

  static constexpr std::align_val_t alignment{huge_page_size};
};

template <class Value>
using LookupVector = std::vector<Value, HugePageAllocator<Value>>;

}  // namespace ada
