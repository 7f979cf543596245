#include "stages/ge/catalog_builder.hpp"

#include <string>
#include <utility>

#include "grammars/ge/events.hpp"
#include "grammars/ge/log.hpp"

namespace ada::ge {

CatalogBuilder::CatalogBuilder() { catalog_->whole_events = whole_events; }

[[gnu::noinline]] void CatalogBuilder::add_key(const Keys& keys, SharedNames::Id key) {
  if (std::exchange(generation_, keys.generation) != keys.generation) infos_.clear();
  if (key >= infos_.size()) infos_.resize(key + 1, {.kind = unknown});

  const KeyParts parts = split_key(keys.names.text(key));
  SpanKind kind{.op = catalog_->ops.intern(parts.op), .event = catalog_->add_event(parts.event, traits_of)};
  kind.owner = parts.owner.empty() ? kind.op : catalog_->ops.intern(std::string(parts.owner) + ']');
  infos_[key] = {catalog_->add_kind(kind) & unknown, catalog_->traits(kind.event).on_device ? 1U : 0U};
}

[[gnu::noinline]] TrackId CatalogBuilder::find_track(std::int64_t thread) {
  if (const auto known = tracks_.find(thread); known != tracks_.end()) return known->second;
  if (!tracks_.empty()) recent_tracks_.resize(64);
  const TrackId id = catalog_->add_track(
      thread == device
          ? Track{.process = "Device", .thread = 1, .title = "Compute", .on_device = true}
          : Track{.process = "Host CPU", .thread = thread, .title = "Thread " + std::to_string(thread)});
  return tracks_[thread] = id;
}

}  // namespace ada::ge
