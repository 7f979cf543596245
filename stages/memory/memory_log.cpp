#include "stages/memory/memory_log.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <set>
#include <utility>

#include "core/model/limits.hpp"

namespace ada {

void MemoryLog::add_record(std::int64_t device, const MemorySample& sample) {
  if (sample.time >= 0 && sample.allocated >= 0) records_.push_back({sample, device});
}

void MemoryLog::add_allocation(std::string_view op, std::int64_t device, std::int64_t bytes, Nanos allocated,
                               Nanos released) {
  if (bytes <= 0) return;
  allocations_.push_back({{allocated, released < 0 ? forever : released}, bytes, device, ops_.intern(op)});
}

void MemoryLog::add_process_usage(std::int64_t device, Nanos time, std::int64_t bytes) {
  if (time >= 0 && bytes > 0) usages_.push_back({time, bytes, device, no_name});
}

void MemoryLog::add_owner_usage(std::string_view owner, std::int64_t device, Nanos time, std::int64_t bytes) {
  if (!owner.empty() && time >= 0 && bytes >= 0)
    usages_.push_back({time, bytes, device, owners_.intern(owner)});
}

void MemoryLog::set_capacity(std::int64_t device, std::int64_t bytes) {
  if (bytes > 0 && capacities_.size() < limits::threads.most) capacities_[device] = bytes;
}

std::optional<MemoryPeak> MemoryLog::peak_within(Window window) const {
  constexpr Nanos most_samples = 1000;
  std::optional<MemoryPeak> peak;
  Window seen{forever, 0};
  const auto for_each_record = [&](const auto& use) {
    for (std::uint64_t i = 0; i < records_.size(); ++i) {
      if (const Record record = records_[i];
          record.sample.time >= window.from && record.sample.time < window.to)
        use(record);
    }
  };
  for_each_record([&](const Record& record) {
    seen = {std::min(seen.from, record.sample.time), std::max(seen.to, record.sample.time)};
    if (!peak || record.sample.allocated > peak->at.allocated) peak = {record.device, record.sample};
  });
  if (!peak) return peak;

  std::map<Nanos, MemorySample> stretches;
  for_each_record([&, length = ((seen.to - seen.from) / most_samples) + 1](const Record& record) {
    if (record.device != peak->device) return;
    MemorySample& highest =
        stretches.try_emplace((record.sample.time - seen.from) / length, record.sample).first->second;
    if (record.sample.allocated > highest.allocated) highest = record.sample;
  });
  for (const auto& [stretch, sample] : stretches) peak->over_time.push_back(sample);
  add_tensors(*peak);
  add_owners(*peak, window);
  if (capacities_.contains(peak->device)) peak->capacity = capacities_.at(peak->device);
  return peak;
}

void MemoryLog::add_tensors(MemoryPeak& peak) const {
  constexpr std::size_t most_tensors = 1000;
  std::set<std::pair<std::int64_t, std::uint64_t>> largest;  // negated bytes, and index
  peak.alive.resize(ops_.size());
  for (std::uint64_t i = 0; i < allocations_.size(); ++i) {
    const Allocation allocation = allocations_[i];
    if (allocation.device != peak.device || allocation.life.from > peak.at.time ||
        allocation.life.to <= peak.at.time)
      continue;
    MemoryPeak::Holder& holder = peak.alive[allocation.op];
    if (holder.count++ == 0) holder.op = ops_[allocation.op];
    holder.bytes = saturating_add(holder.bytes, allocation.bytes);
    largest.emplace(-allocation.bytes, i);
    if (largest.size() > most_tensors) largest.erase(std::prev(largest.end()));
  }
  std::erase_if(peak.alive, [](const MemoryPeak::Holder& holder) { return holder.count == 0; });
  std::ranges::sort(peak.alive, {}, [](const MemoryPeak::Holder& holder) {
    return std::pair(-holder.bytes, std::string_view(holder.op));
  });
  for (const auto& [order, index] : largest) {
    const auto [life, bytes, device, op] = allocations_[index];
    const bool is_whole = life.from >= 0 && life.to != forever;
    peak.largest_tensors.push_back(
        {std::string(ops_[op]), bytes, is_whole ? std::optional(life.to - life.from) : std::nullopt});
  }
}

void MemoryLog::add_owners(MemoryPeak& peak, Window window) const {
  const auto for_each_usage = [&](const auto& use) {
    for (std::uint64_t i = 0; i < usages_.size(); ++i) {
      if (const Usage usage = usages_[i];
          usage.device == peak.device && usage.time >= window.from && usage.time < window.to)
        use(usage);
    }
  };
  // Of equal samples, that nearest to the tensors' peak.
  const auto rank = [&](const Usage& usage) {
    return std::pair(usage.bytes, -std::abs(usage.time - peak.at.time));
  };
  std::optional<Usage> process;
  for_each_usage([&](const Usage& usage) {
    if (usage.owner == no_name && (!process || rank(usage) > rank(*process))) process = usage;
  });
  if (process) peak.process_bytes = process->bytes;

  const Nanos time = process ? process->time : peak.at.time;
  std::map<std::string_view, Usage> nearest;
  for_each_usage([&](const Usage& usage) {
    if (usage.owner == no_name) return;
    Usage& kept = nearest.try_emplace(owners_[usage.owner], usage).first->second;
    if (std::abs(usage.time - time) < std::abs(kept.time - time)) kept = usage;
  });
  if (process && !nearest.contains(framework_owner))
    nearest[framework_owner].bytes = std::min(reserved_at(peak.device, time), process->bytes);
  for (const auto& [name, usage] : nearest) {
    if (usage.bytes > 0) peak.owners.push_back({std::string(name), usage.bytes});
  }
  std::ranges::stable_sort(peak.owners, std::greater<>(), &MemoryPeak::Owner::bytes);
}

// By the latest record until then, or else by the first.
std::int64_t MemoryLog::reserved_at(std::int64_t device, Nanos time) const {
  const auto distance = [&](const MemorySample& sample) {
    return std::pair(sample.time > time, std::abs(sample.time - time));
  };
  MemorySample best{.time = forever};
  for (std::uint64_t i = 0; i < records_.size(); ++i) {
    if (const Record record = records_[i];
        record.device == device && distance(record.sample) <= distance(best))
      best = record.sample;
  }
  return best.reserved;
}

}  // namespace ada
