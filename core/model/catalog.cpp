#include "core/model/catalog.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "core/model/limits.hpp"

namespace ada {

KindId Catalog::add_kind(const SpanKind& kind) {
  const auto [place, is_new] = kind_ids_.try_emplace(
      {kind.op, kind.owner, kind.event, kind.detail, kind.arguments}, static_cast<KindId>(kinds_.size()));
  return is_new ? append_kind(kind) : place->second;
}

KindId Catalog::append_kind(const SpanKind& kind) {
  kinds_.push_back(kind);
  limits::distinct_names.check(kinds_.size());
  return static_cast<KindId>(kinds_.size() - 1);
}

TrackId Catalog::add_track(Track track) {
  tracks.push_back(std::move(track));
  limits::threads.check(tracks.size());
  return static_cast<TrackId>(tracks.size() - 1);
}

NameId Catalog::add_arguments(std::span<const Argument> arguments) {
  std::string list;
  for (const auto& [name, value] : arguments) {
    if (value.empty()) continue;
    const std::array ids{argument_texts_.intern(name), argument_texts_.intern(value)};
    list.append(std::bit_cast<std::array<char, sizeof ids>>(ids).data(), sizeof ids);
  }
  return argument_lists_.intern(list);
}

std::vector<Argument> Catalog::arguments(NameId id) const {
  std::vector<Argument> arguments;
  std::array<NameId, 2> ids{};
  for (std::string_view list = argument_lists_[id]; !list.empty(); list.remove_prefix(sizeof ids)) {
    std::memcpy(ids.data(), list.data(), sizeof ids);
    arguments.push_back({argument_texts_[ids[0]], argument_texts_[ids[1]]});
  }
  return arguments;
}

std::string spoken_name(std::string_view name) {
  if (name.empty()) return "(nameless)";
  const bool bracketed = name.size() > 2 && name.front() == '[' && name.back() == ']';
  return std::string(bracketed ? name.substr(1, name.size() - 2) : name);
}

}  // namespace ada
