#pragma once

#include <map>
#include <string_view>

#include "core/io/spill_array.hpp"
#include "stages/model/device_work.hpp"

namespace ada::capture {

enum class MemoryTable : std::uint8_t { records, allocations, modules };

// Tells whether a memory table was cut, even at a line's end. torch_npu makes the first two tables from the
// same records, in order of time, so each shows how far the other must go.
class MemoryCheck {
 public:
  explicit MemoryCheck(const Budget& budget) : rises_(budget, Budget::Cache::results) {}

  // Every row of memory_record.csv, and of operator_memory.csv. A negative time is one that the row lacks.
  void add_record(std::string_view component, std::int64_t device, const MemorySample& sample);
  void add_allocation(std::string_view op, Nanos allocated, Nanos released);

  void end_table(MemoryTable table, bool ends_in_whole_row);

  // By the table's name, what is wrong with it.
  [[nodiscard]] std::map<std::string_view, std::string_view> faults() const;

 private:
  enum class Table : std::uint8_t { absent, cut, seems_whole };

  [[nodiscard]] bool lacks_late_allocations() const;

  Table records_ = Table::absent;
  bool has_pool_ = false;
  Nanos last_record_ = -1;
  std::map<std::int64_t, std::int64_t> allocated_;  // bytes by device, as of the latest record
  SpillArray<Nanos> rises_;                         // when those grew

  Table allocations_ = Table::absent;
  std::int64_t allocation_count_ = 0;
  Nanos last_allocation_ = -1;
  Nanos last_release_ = -1;
  bool has_cann_rows_ = false;  // they follow all of the framework's

  Table modules_ = Table::absent;
};

}  // namespace ada::capture
