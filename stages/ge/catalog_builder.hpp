#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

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
  struct KeyInfo {
    KindId kind : 31;
    KindId on_device : 1;
  };

  CatalogBuilder();

  void prefetch_info(SharedNames::Id key) const {
    if (key < infos_.size()) fetch_ahead(&infos_[key]);
  }

  KeyInfo info_of(const Keys& keys, SharedNames::Id key) {
    if (keys.generation != generation_ || key >= infos_.size() || infos_[key].kind == unknown) [[unlikely]] {
      add_key(keys, key);
    }
    return infos_[key];
  }

  TrackId track_of(KeyInfo info, std::int64_t thread) {
    const std::int64_t key = info.on_device != 0 ? device : thread;
    const RecentTrack& recent = recent_track(key);
    if (recent.thread == key) [[likely]] {
      return recent.track;
    }
    const TrackId track = find_track(key);
    recent_track(key) = {key, track};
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

  RecentTrack& recent_track(std::int64_t thread) {
    return recent_tracks_[static_cast<std::size_t>(thread) & (recent_tracks_.size() - 1)];
  }
  void add_key(const Keys& keys, SharedNames::Id key);
  TrackId find_track(std::int64_t thread);

  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  std::uint64_t generation_ = 0;
  std::vector<KeyInfo> infos_;  // by key
  boost::unordered_flat_map<std::int64_t, TrackId> tracks_;
  // A cache of `tracks_`. It grows with a second track, as thousands of ranks may have a dump open.
  std::vector<RecentTrack> recent_tracks_ = std::vector<RecentTrack>(1);
};

}  // namespace ada::ge
