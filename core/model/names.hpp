#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/model/id_table.hpp"
#include "core/text/text_arena.hpp"

namespace ada {

using NameId = std::uint32_t;
inline constexpr NameId no_name = 0;

struct TextHash {
  using is_avalanching = void;
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const;
};

// Gives each distinct text a dense id, in order of first appearance. The empty text is `no_name`.
class Names {
 public:
  Names();

  NameId intern(std::string_view text);
  [[nodiscard]] std::optional<NameId> find(std::string_view text) const;
  // Frees the memory that those two need. Do not call them afterwards.
  void end_interning() { ids_ = {}; }

  std::string_view operator[](NameId id) const { return texts_[id].view(); }
  [[nodiscard]] PaddedText padded(NameId id) const { return texts_[id]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  [[nodiscard]] std::size_t longest() const { return longest_; }

 private:
  TextArena arena_;
  std::vector<PaddedText> texts_;
  IdTable ids_;
  std::size_t longest_ = 0;
};

}  // namespace ada
