#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <cstdint>
#include <optional>

namespace ada {

// Finds the id of a value that its owner keeps in a list. A map would hold a second copy of each value.
class IdTable {
 public:
  // `is_wanted(id)` compares the value of that id.
  template <class Test>
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t hash, Test is_wanted) const {
    const auto known = entries_.find(Search<Test>{shortened(hash), is_wanted});
    return known == entries_.end() ? std::nullopt : std::optional(known->id);
  }

  void add(std::uint64_t hash, std::uint32_t id) { entries_.insert({shortened(hash), id}); }

 private:
  struct Entry {
    std::uint32_t hash;
    std::uint32_t id;
  };
  template <class Test>
  struct Search {
    std::uint32_t hash;
    Test is_wanted;
  };
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const auto& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& a, const Entry& b) const { return a.id == b.id; }
    template <class Test>
    bool operator()(const Search<Test>& search, const Entry& entry) const {
      return search.hash == entry.hash && search.is_wanted(entry.id);
    }
  };

  static std::uint32_t shortened(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash ^ (hash >> 32));
  }

  boost::unordered_flat_set<Entry, Hash, Equal> entries_;
};

}  // namespace ada
