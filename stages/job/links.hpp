#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/time/time.hpp"
#include "stages/job/groups.hpp"

namespace ada {

// What went from one rank to another in one group.
struct RankLink {
  Member from;
  Member to;
  Groups::Id group = 0;
  std::string transport;
  std::int64_t bytes = 0;
  Nanos time = 0;
  std::optional<double> usual;  // the median bandwidth of the links like it, if there are enough

  // In GB/s, which is bytes a nanosecond.
  [[nodiscard]] double bandwidth() const { return fraction(bytes, time); }
  [[nodiscard]] bool is_slow() const;
  // The time that a slow link would save at the usual bandwidth.
  [[nodiscard]] Nanos cost() const;
};

// Sets `usual`, and puts the costliest first. Bandwidth depends on the size of the messages, so links are
// alike if they have one transport and moved about as many bytes.
void judge_links(std::span<RankLink> links);

// The ranks at the ends of the costliest link. If only one end has other slow links too, it is that one.
std::vector<std::int64_t> suspect_ends_of(std::span<const RankLink> links);

}  // namespace ada
