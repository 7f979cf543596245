#include "core/model/catalog.hpp"

#include "core/model/limits.hpp"
#include "core/text/hash.hpp"

namespace ada {

std::size_t Catalog::KindHash::operator()(const Kind& kind) const { return XXH3_64bits(&kind, sizeof kind); }

KindId Catalog::add_kind(const Kind& kind) {
  const auto [place, is_new] = kind_ids_.try_emplace(kind, static_cast<KindId>(kinds_.size()));
  if (is_new) {
    kinds_.push_back(kind);
    limits::distinct_names.check(kinds_.size());
  }
  return place->second;
}

TrackId Catalog::add_track(Track track) {
  tracks.push_back(std::move(track));
  limits::threads.check(tracks.size());
  return static_cast<TrackId>(tracks.size() - 1);
}

std::string spoken_name(std::string_view name) {
  if (name.empty()) return "(nameless)";
  const bool bracketed = name.size() > 2 && name.front() == '[' && name.back() == ']';
  return std::string(bracketed ? name.substr(1, name.size() - 2) : name);
}

}  // namespace ada
