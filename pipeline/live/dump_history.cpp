#include "pipeline/live/dump_history.hpp"

#include <fmt/core.h>

#include "core/text/hash.hpp"

namespace ada {

std::optional<std::int64_t> DumpHistory::number_of(const Dump& dump) {
  // A dump of no records is known by the one before it.
  std::uint64_t& key = latest_[dump.rank];
  key = hash_of(fmt::format("{} {}", dump.rank.value_or(-1), dump.fingerprint.value_or(key)));
  if (reported_->contains(key)) return std::nullopt;

  const auto earlier = cut_.find(key);
  if (dump.is_cut && earlier != cut_.end() && dump.records <= earlier->second.records) return std::nullopt;
  const std::int64_t number = earlier == cut_.end() ? counter_.next(dump) : earlier->second.number;
  if (dump.is_cut) {
    cut_[key] = {number, dump.records};
  } else {
    cut_.erase(key);
    reported_->insert(key);
  }
  return number;
}

}  // namespace ada
