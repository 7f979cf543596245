#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>
#include <tuple>

namespace ada {

// The same on every machine and in every release, so it may be stored.
[[gnu::flatten]] inline std::uint64_t hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

// For a tuple or an array of a few numbers, as the key of one of Boost's flat maps, which mix the result.
struct NumbersHash {
  std::size_t operator()(const auto& key) const {
    std::size_t hash = 0;
    std::apply(
        [&](auto... number) {
          ((hash = (hash * 0x9E3779B9'7F4A7C15) + static_cast<std::size_t>(number)), ...);
        },
        key);
    return hash;
  }
};

}  // namespace ada
