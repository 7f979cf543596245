#include "core/model/names.hpp"

#include <algorithm>

#include "core/model/limits.hpp"
#include "core/text/hash.hpp"

namespace ada {

std::size_t TextHash::operator()(std::string_view text) const { return hash_of(text); }

std::optional<NameId> Names::find(std::string_view text) const {
  const auto known = ids_.find(text);
  return known == ids_.end() ? std::nullopt : std::optional(known->second);
}

NameId Names::intern(std::string_view text) {
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  limits::name_length.check(text.size());
  limits::distinct_names.check(texts_.size());
  limits::name_bytes.check(arena_.size());
  const auto id = static_cast<NameId>(texts_.size());
  texts_.push_back(arena_.add(text));
  ids_.emplace(texts_.back().view(), id);
  longest_ = std::max(longest_, text.size());
  return id;
}

}  // namespace ada
