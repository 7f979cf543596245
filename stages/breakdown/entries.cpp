#include "stages/breakdown/entries.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace ada::booking {
namespace {

// A table's times may be rounded otherwise than the timeline's, by one part in this many.
constexpr Nanos rounding_of_gaps = 1000;

std::string_view category_of(Slot slot) {
  constexpr auto categories = std::to_array<std::string_view>(
      {"", "exchange", category::transfer, category::wait, category::bubble, category::unsplit,
       category::short_gaps, category::short_gaps, category::long_gaps});
  return categories[static_cast<std::size_t>(slot)];
}

std::string_view unless_left_out(LeftOut left_out, std::string_view usual) {
  if (left_out == LeftOut::no) return usual;
  return left_out == LeftOut::stall ? category::stall : category::between_requests;
}

// "allReduce dp"
std::string collective_name(std::string_view type, NameId group, const Naming& naming) {
  if (type.starts_with(naming.collective_prefix)) type.remove_prefix(naming.collective_prefix.size());
  std::string name(type.substr(0, type.find_last_not_of('_') + 1));
  const DeviceWork& work = naming.source.work;
  const auto known = std::ranges::find(work.job.groups, work.names[group], &JobFacts::Group::id);
  if (known != work.job.groups.end() && !known->role.empty()) name += ' ' + known->role;
  return name;
}

LedgerEntry entry_of(int device, const SumKey& key, const Sum& sum, const Naming& naming, Ledger& ledger) {
  const TaskIndex& index = naming.source.index;
  LedgerEntry entry{.device = device,
                    .kind = key.kind,
                    .part = part_of(key.slot),
                    .category = category_of(key.slot),
                    .sum = sum,
                    .slot = key.slot,
                    .has_other_shapes = key.has_other_shapes,
                    .run = key.run,
                    .group = key.group};
  const bool has_task = entry.part != TimePart::free || key.slot == Slot::long_gap;
  if (has_task && key.signature != TaskIndex::no_signature) {
    entry.signature = key.signature;
    entry.name = index.catalog->ops[index.group_of(key.signature).type];
  }
  if (key.slot == Slot::kernel) entry.category = name_of(naming.source.families[key.signature]);
  if (entry.part == TimePart::communication)
    entry.name = ledger.keep(collective_name(entry.name, key.group, naming));
  entry.category = unless_left_out(key.left_out, entry.category);
  return entry;
}

LedgerEntry entry_of(const BlamedTime::Key& key, const BlamedTime::Sum& sum, const Catalog& catalog) {
  LedgerEntry entry{.category = key.cause == FreeCause::launched ? category::launched : category::unlinked,
                    .sum = {sum.time, 0, sum.longest},
                    .reason = key.reason};
  if (!is_on_host(key.cause)) return entry;
  entry.category = category::host;
  entry.call = catalog.ops[key.call];
  entry.source = catalog.details[key.source];
  entry.name = entry.source.empty() ? entry.call : entry.source;
  entry.reason_call = catalog.ops[key.reason_call];
  entry.sync_source = catalog.details[key.sync_source];
  return entry;
}

// The tasks decide how much time is free, and the timeline's gaps what it was spent on.
void add_free_entries(int device, IterationKind kind, LeftOut left_out, Nanos free, const Naming& naming,
                      Ledger& ledger) {
  std::vector<std::pair<BlamedTime::Key, BlamedTime::Sum>> blamed;
  if (naming.timeline != nullptr) {
    for (const auto& [key, sum] : naming.timeline->answers.free_time) {
      if (key.device == device && key.scope == scope_of(kind, left_out)) blamed.emplace_back(key, sum);
    }
  }
  std::ranges::sort(blamed, {}, [](const auto& line) { return line.first.fields(); });
  std::vector<LedgerEntry> entries;
  std::vector<Nanos> times;
  Nanos rest = free;
  for (const auto& [key, sum] : blamed) {
    entries.push_back(entry_of(key, sum, *naming.timeline->catalog));
    times.push_back(sum.time);
    rest -= sum.time;
  }
  if (rest > free / rounding_of_gaps || entries.empty()) {
    entries.push_back({.category = category::unlinked});
    times.push_back(rest);
  }
  scale_to(times, free);
  for (std::size_t i = 0; LedgerEntry & entry : entries) {
    entry.device = device;
    entry.kind = kind;
    entry.category = unless_left_out(left_out, entry.category);
    entry.sum.time = times[i++];
    ledger.add(entry);
  }
}

}  // namespace

void add_entries(int device, const DeviceSums& booked, const Naming& naming, Ledger& ledger) {
  const bool names_gaps = naming.timeline == nullptr && naming.tells_causes;
  std::vector<std::pair<SumKey, Sum>> sums(booked.sums.begin(), booked.sums.end());
  std::ranges::sort(sums, {}, [](const auto& item) { return item.first.fields(); });
  std::map<std::pair<IterationKind, LeftOut>, Nanos> free;
  for (const auto& [key, sum] : sums) {
    if (part_of(key.slot) == TimePart::free && !names_gaps) {
      free[{key.kind, key.left_out}] += sum.time;
    } else {
      ledger.add(entry_of(device, key, sum, naming, ledger));
    }
  }
  for (const auto& [scope, time] : free)
    add_free_entries(device, scope.first, scope.second, time, naming, ledger);
}

}  // namespace ada::booking
