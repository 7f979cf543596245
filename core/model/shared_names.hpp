#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/model/prefetch.hpp"
#include "core/text/text_arena.hpp"

namespace ada {

// Interns texts for parsers that run side by side. Finding one takes no lock and writes nothing,
// which TBB's concurrent maps do not offer at this speed. Ids depend on scheduling, so they must never
// reach a report.
class SharedNames {
 public:
  using Id = std::uint32_t;
  static constexpr Id absent = ~Id{0};

  SharedNames();

  // May miss a text that another thread is adding; add() then gives its id.
  [[nodiscard]] Id find(std::string_view text, std::uint64_t hash) const {
    const Slots& slots = *current_.load(std::memory_order_acquire);
    for (std::size_t i = hash;; ++i) {
      const char* entry = slots[i & (slots.size() - 1)].load(std::memory_order_acquire);
      if (entry == nullptr) return absent;
      if (text_of(entry) == text) return head_of(entry).id;
    }
  }

  // find() misses the cache twice in a large table. These two steps, each done for many texts in a row, let
  // those misses overlap.
  void prefetch_slot(std::uint64_t hash) const { fetch_ahead(&home_of(hash)); }
  void prefetch_entry(std::uint64_t hash) const {
    const char* entry = home_of(hash).load(std::memory_order_relaxed);
    fetch_ahead(entry);
    if (entry != nullptr) fetch_ahead(entry + 64);
  }

  Id add(std::string_view text, std::uint64_t hash);
  [[nodiscard]] std::string_view text(Id id) const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  // An entry is a Head followed by its text, so that one cache miss fetches both.
  struct Head {
    Id id;
    std::uint32_t size;
  };
  using Slots = std::vector<std::atomic<const char*>>;  // a power of two, at most half full

  [[nodiscard]] const std::atomic<const char*>& home_of(std::uint64_t hash) const {
    const Slots& slots = *current_.load(std::memory_order_acquire);
    return slots[hash & (slots.size() - 1)];
  }
  static Head head_of(const char* entry) {
    Head head{};
    std::memcpy(&head, entry, sizeof head);
    return head;
  }
  static std::string_view text_of(const char* entry) { return {entry + sizeof(Head), head_of(entry).size}; }
  static void place(Slots& slots, const char* entry, std::uint64_t hash);

  std::atomic<Slots*> current_;
  mutable std::mutex adding_;
  std::deque<Slots> tables_;  // outgrown ones stay, as a reader may still be in them
  std::vector<const char*> entries_;
  TextArena arena_;
};

}  // namespace ada
