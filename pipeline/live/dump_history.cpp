#include "pipeline/live/dump_history.hpp"

#include <fmt/core.h>

#include "core/text/hash.hpp"

namespace ada {

std::optional<DumpHistory::Name> DumpHistory::name_of(const Recording& dump, Origin& origin) {
  // A dump with no records is known by the one before it.
  std::uint64_t& key = origin.latest[dump.rank];
  key =
      hash_of(fmt::format("{} {} {}", origin.family, dump.rank.value_or(-1), dump.fingerprint.value_or(key)));
  if (whole_.contains(key)) return std::nullopt;

  const auto earlier = cut_.find(key);
  if (dump.is_cut && earlier != cut_.end() && dump.records <= earlier->second.records) return std::nullopt;
  const Name name =
      earlier == cut_.end() ? Name{origin.log, counters_[origin.log].next(dump)} : earlier->second.name;
  if (dump.is_cut) {
    cut_[key] = {name, dump.records};
  } else {
    cut_.erase(key);
    whole_.insert(key);
  }
  return name;
}

}  // namespace ada
