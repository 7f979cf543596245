#include "stages/capture/table/memory_check.hpp"

#include <algorithm>

#include "core/model/limits.hpp"
#include "grammars/capture/timeline_names.hpp"

namespace ada::capture {
namespace {

constexpr Nanos rounding_of_memory_times = microsecond;

}  // namespace

void MemoryCheck::add_record(std::string_view component, std::int64_t device, const MemorySample& sample) {
  if (component == "PTA" || component == "WORKSPACE") last_record_ = std::max(last_record_, sample.time);
  has_pool_ = has_pool_ || is_framework_pool(component);
  if (component != "PTA" || allocated_.size() > limits::threads.most) return;
  std::int64_t& before = allocated_.try_emplace(device, sample.allocated).first->second;
  if (sample.allocated > before) rises_.push_back(sample.time);
  before = sample.allocated;
}

void MemoryCheck::add_allocation(std::string_view op, Nanos allocated, Nanos released) {
  if (!is_framework_allocation(op)) {
    has_cann_rows_ = true;
    return;
  }
  ++allocation_count_;
  last_allocation_ = std::max(last_allocation_, allocated);
  last_release_ = std::max(last_release_, released);
}

void MemoryCheck::end_table(MemoryTable table, bool ends_in_whole_row) {
  const Table state = ends_in_whole_row ? Table::seems_whole : Table::cut;
  if (table == MemoryTable::records) records_ = state;
  if (table == MemoryTable::allocations) allocations_ = state;
  if (table == MemoryTable::modules) modules_ = state;
}

std::map<std::string_view, std::string_view> MemoryCheck::faults() const {
  constexpr std::string_view records = "memory_record.csv";
  constexpr std::string_view allocations = "operator_memory.csv";
  std::map<std::string_view, std::string_view> faults;
  if (records_ == Table::absent && allocation_count_ > 0)
    faults[records] = "is missing or unusable, and operator_memory.csv alone gives no peak";
  const bool is_comparable = !has_pool_ || !allocated_.empty();  // the rule is torch_npu's, not MindSpore's
  if (records_ != Table::absent && is_comparable &&
      std::max(last_allocation_, last_release_) - rounding_of_memory_times > last_record_)
    faults[records] = "ends before the last allocation or release in operator_memory.csv";
  if (allocations_ == Table::seems_whole && lacks_late_allocations())
    faults[allocations] = "ends before the last allocation in memory_record.csv";
  if (records_ == Table::cut) faults[records] = "is cut short";
  if (allocations_ == Table::cut) faults[allocations] = "is cut short";
  if (modules_ == Table::cut) faults["npu_module_mem.csv"] = "is cut short";
  return faults;
}

// An allocator of the user's own has records and no allocations. Then late rises prove nothing.
bool MemoryCheck::lacks_late_allocations() const {
  std::int64_t late = 0;
  for (std::uint64_t i = 0; i < rises_.size(); ++i)
    late +=
        rises_[i] > saturating_add(std::max<Nanos>(last_allocation_, 0), rounding_of_memory_times) ? 1 : 0;
  const bool has_listed_each = static_cast<std::int64_t>(rises_.size()) - late <= allocation_count_;
  return late > 0 && has_listed_each && !has_cann_rows_;
}

}  // namespace ada::capture
