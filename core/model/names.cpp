#include "core/model/names.hpp"

#include <algorithm>
#include <array>

#include "core/model/limits.hpp"
#include "core/text/hash.hpp"

namespace ada {

std::size_t TextHash::operator()(std::string_view text) const { return hash_of(text); }

Names::Names() {
  static constexpr std::array<char, text_slack> nothing{};
  texts_.push_back({nothing.data(), 0});
}

std::optional<NameId> Names::find(std::string_view text) const {
  if (text.empty()) return no_name;
  return ids_.find(hash_of(text), [&](NameId id) { return (*this)[id] == text; });
}

NameId Names::intern(std::string_view text) {
  if (const std::optional<NameId> known = find(text)) return *known;
  limits::name_length.check(text.size());
  limits::distinct_names.check((texts_.size() + 1) / 2);  // a pair may name both an op and its owner
  limits::name_bytes.check(arena_.size());
  const auto id = static_cast<NameId>(texts_.size());
  texts_.push_back(arena_.add(text));
  ids_.add(hash_of(text), id);
  longest_ = std::max(longest_, text.size());
  return id;
}

}  // namespace ada
