#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/model/catalog.hpp"
#include "core/model/prefetch.hpp"
#include "core/model/shared_names.hpp"

namespace ada::ge {

// The parsers' table of "op event" keys. It is replaced now and then, so that it does not grow for ever.
struct Keys {
  explicit Keys(std::uint64_t number) : generation(number) {}

  std::uint64_t generation;
  SharedNames names;
};

// Builds a dump's catalog from keys and threads. It meets them in file order, so its ids do not depend on
// which parser saw a key first.
class CatalogBuilder {
 public:
  // What a key stands for in this dump.
  struct Meaning {
    KindId kind : 31;
    KindId on_device : 1;
  };

  CatalogBuilder();

  void prefetch_meaning(SharedNames::Id key) const {
    if (key < meanings_.size()) fetch_ahead(&meanings_[key]);
  }

  Meaning meaning_of(const Keys& keys, SharedNames::Id key) {
    if (keys.generation != generation_ || key >= meanings_.size() || meanings_[key].kind == unknown)
        [[unlikely]] {
      learn(keys, key);
    }
    return meanings_[key];
  }

  TrackId track_of(Meaning meaning, std::int64_t thread) {
    const std::int64_t key = meaning.on_device != 0 ? device : thread;
    auto& [recent_key, track] = recent_tracks_[static_cast<std::uint64_t>(key) % recent_tracks_.size()];
    if (recent_key != key) [[unlikely]] {
      track = find_track(key);
      recent_key = key;
    }
    return track;
  }

  [[nodiscard]] std::shared_ptr<const Catalog> catalog() const { return catalog_; }

 private:
  static constexpr KindId unknown = ~KindId{0} >> 1;
  static constexpr std::int64_t device = -1;

  struct RecentTrack {
    std::int64_t thread = device - 1;
    TrackId track = 0;
  };

  void learn(const Keys& keys, SharedNames::Id key);
  TrackId find_track(std::int64_t thread);

  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  std::uint64_t generation_ = 0;
  std::vector<Meaning> meanings_;  // by key
  boost::unordered_flat_map<std::int64_t, TrackId> tracks_;
  std::array<RecentTrack, 16> recent_tracks_;  // a cache of `tracks_`
};

}  // namespace ada::ge
