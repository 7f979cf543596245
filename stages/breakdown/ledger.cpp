#include "stages/breakdown/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

namespace ada {

// Rounding the running sum keeps the total exact.
void scale_to(std::vector<Nanos>& times, Nanos total) {
  const Nanos before = std::reduce(times.begin(), times.end());
  if (before == total || before == 0) return;
  Nanos sum = 0;
  Nanos given = 0;
  for (Nanos& time : times) {
    sum += time;
    const auto due = std::llround(static_cast<long double>(sum) / before * total);
    time = (sum == before ? total : std::clamp<Nanos>(due, given, total)) - given;
    given += time;
  }
}

Claim Claim::at_most(Nanos limit) const {
  Claim part = *this;
  part.time = std::clamp<Nanos>(limit, 0, time);
  for (Nanos& own : part.by_kind) own = std::llround(static_cast<double>(own) * fraction(part.time, time));
  return part;
}

IterationKind Claim::main_kind() const {
  return static_cast<IterationKind>(std::ranges::max_element(by_kind) - by_kind.begin());
}

std::vector<Claim::NamedTime> Claim::by(const Name& name_of_entry) const {
  std::map<std::string_view, Nanos> sums;
  for (const LedgerEntry* entry : entries) sums[name_of_entry(*entry)] += entry->sum.time;
  sums.erase("");
  std::vector<NamedTime> named;
  named.reserve(sums.size());
  for (const auto& [name, sum] : sums) named.push_back({name, sum});
  std::ranges::stable_sort(named, std::greater<>(), &NamedTime::time);
  return named;
}

void Ledger::add(const LedgerEntry& entry) {
  if (entry.sum.time > 0) entries_.push_back(entry);
}

Claim Ledger::unclaimed(const Test& test) const {
  Claim claim;
  for (const LedgerEntry& entry : entries_) {
    if (!entry.finding.empty() || !test(entry)) continue;
    claim.entries.push_back(&entry);
    claim.time = saturating_add(claim.time, entry.sum.time);
    claim.count += entry.sum.count;
    claim.count_by_kind[static_cast<std::size_t>(entry.kind)] += entry.sum.count;
    Nanos& of_kind = claim.by_kind[static_cast<std::size_t>(entry.kind)];
    of_kind = saturating_add(of_kind, entry.sum.time);
  }
  std::ranges::stable_sort(claim.entries, std::greater<>(),
                           [](const auto* entry) { return entry->sum.time; });
  return claim;
}

Nanos Ledger::time_of(const Test& test) const {
  Nanos time = 0;
  for (const LedgerEntry& entry : entries_) time = saturating_add(time, test(entry) ? entry.sum.time : 0);
  return time;
}

std::int64_t Ledger::count_of(const Test& test) const {
  std::int64_t count = 0;
  for (const LedgerEntry& entry : entries_) count += test(entry) ? entry.sum.count : 0;
  return count;
}

void Ledger::give(const Claim& claim, std::string_view finding) {
  std::vector<Nanos> times;
  times.reserve(claim.entries.size());
  for (const LedgerEntry* entry : claim.entries) times.push_back(entry->sum.time);
  if (claim.time < forever) scale_to(times, claim.time);
  std::map<const LedgerEntry*, Nanos> taken;
  for (std::size_t i = 0; i < times.size(); ++i) taken[claim.entries[i]] = times[i];

  std::vector<LedgerEntry> rests;
  for (LedgerEntry& entry : entries_) {
    const auto own = taken.find(&entry);
    if (own == taken.end() || own->second == 0) continue;
    if (own->second < entry.sum.time) {
      rests.push_back(entry);
      rests.back().sum = {entry.sum.time - own->second, 0, entry.sum.longest};
    }
    entry.sum.time = own->second;
    entry.finding = keep(finding);
  }
  entries_.insert(entries_.end(), rests.begin(), rests.end());
}

std::vector<BreakdownRow> Ledger::rows() const {
  using Key = std::tuple<int, IterationKind, TimePart, std::string_view, std::string_view, std::string_view>;
  std::map<Key, Nanos> sums;
  for (const LedgerEntry& entry : entries_)
    sums[{entry.device, entry.kind, entry.part, entry.category, entry.name, entry.finding}] += entry.sum.time;
  std::vector<BreakdownRow> rows;
  rows.reserve(sums.size());
  for (const auto& [key, time] : sums) {
    const auto& [device, kind, part, category, name, finding] = key;
    rows.push_back({device, kind, part, category, std::string(name), time, 0, std::string(finding)});
  }
  std::ranges::stable_sort(rows, std::greater<>(), &BreakdownRow::time);
  return rows;
}

}  // namespace ada
