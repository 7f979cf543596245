#include "stages/memory/memory_log.hpp"

#include <algorithm>
#include <map>

namespace ada {

void MemoryLog::add_record(std::int64_t device, const MemorySample& sample) {
  if (sample.time >= 0 && sample.allocated >= 0) records_.push_back({sample, device});
}

void MemoryLog::add_allocation(std::string_view op, std::int64_t device, std::int64_t bytes, Nanos allocated,
                               Nanos released) {
  if (bytes <= 0) return;
  allocations_.push_back(
      {{std::max<Nanos>(allocated, 0), released < 0 ? forever : released}, bytes, device, ops_.intern(op)});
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
  peak->alive = alive_at(*peak);
  return peak;
}

std::vector<MemoryPeak::Holder> MemoryLog::alive_at(const MemoryPeak& peak) const {
  std::vector<MemoryPeak::Holder> holders(ops_.size());
  for (std::uint64_t i = 0; i < allocations_.size(); ++i) {
    const Allocation allocation = allocations_[i];
    if (allocation.device != peak.device || allocation.life.from > peak.at.time ||
        allocation.life.to <= peak.at.time)
      continue;
    MemoryPeak::Holder& holder = holders[allocation.op];
    if (holder.count++ == 0) holder.op = ops_[allocation.op];
    holder.bytes = saturating_add(holder.bytes, allocation.bytes);
  }
  std::erase_if(holders, [](const MemoryPeak::Holder& holder) { return holder.count == 0; });
  std::ranges::sort(holders, {}, [](const MemoryPeak::Holder& holder) {
    return std::pair(-holder.bytes, std::string_view(holder.op));
  });
  return holders;
}

}  // namespace ada
