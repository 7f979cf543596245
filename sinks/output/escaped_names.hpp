#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "core/model/names.hpp"
#include "core/model/prefetch.hpp"
#include "core/model/span.hpp"

namespace ada {

// Texts by id, escaped once and then copied into millions of rows.
class EscapedNames {
 public:
  // Most names need no escaping, and are not copied.
  template <class Escape>
  EscapedNames(const Names& names, Escape escape) {
    texts_.reserve(names.size());
    for (NameId id = 0; id < names.size(); ++id) {
      const std::string escaped = escape(names[id]);
      add(escaped == names[id] ? names.padded(id) : arena_.add(escaped));
    }
  }

  template <class Item, class Describe>
  EscapedNames(const std::vector<Item>& items, Describe describe) {
    for (const Item& item : items) add(arena_.add(describe(item)));
  }

  // For the ids from 0 to `count` - 1.
  template <class Describe>
  EscapedNames(std::size_t count, Describe describe) {
    for (std::uint32_t id = 0; id < count; ++id) add(arena_.add(describe(id)));
  }

  PaddedText operator[](std::uint32_t id) const { return texts_[id]; }
  // For a loop that has come to `row`. With many ops, looking one up misses the cache twice.
  void prefetch_ops(std::span<const Row> rows, const Row& row) const {
    if (texts_.size() < 1024) return;
    const auto index = static_cast<std::size_t>(&row - rows.data());
    fetch_ahead(&texts_[item_ahead(rows, index, 96).op]);
    const PaddedText text = texts_[item_ahead(rows, index, 48).op];
    fetch_ahead(text.data);
    fetch_ahead(text.data + text.size);
  }
  [[nodiscard]] std::size_t longest() const { return longest_; }

 private:
  void add(PaddedText text) {
    texts_.push_back(text);
    longest_ = std::max(longest_, text.size);
  }

  TextArena arena_;
  std::vector<PaddedText> texts_;
  std::size_t longest_ = 0;
};

}  // namespace ada
