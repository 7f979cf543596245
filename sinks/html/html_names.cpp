#include "sinks/html/html_names.hpp"

#include <nlohmann/json.hpp>

#include "core/text/text.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {

// Names that differ tend to do so at either end.
std::string abridged(std::string_view text, std::size_t room) {
  const std::string whole = valid_utf8(text);
  const auto character_at = [&](std::size_t at) {
    while (continues_character(whole[at])) --at;
    return at;
  };
  std::string shown = whole;
  for (std::size_t kept = std::min(room, whole.size()) / 2; kept > 0 && embedded(shown).size() > room;) {
    kept = kept * 3 / 4;
    shown = whole.substr(0, character_at(kept)) + "…" + whole.substr(character_at(whole.size() - kept));
  }
  return shown;
}

std::size_t PageNames::place_of(std::string_view name) {
  const auto [entry, is_new] = places_.try_emplace(name, texts_.size());
  if (is_new) texts_.push_back(abridged(name));
  return entry->second;
}

Json PageNames::texts() && {
  return Json::array_t(std::move_iterator(texts_.begin()), std::move_iterator(texts_.end()));
}

}  // namespace ada
