#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stages/attribute/filter.hpp"
#include "stages/model/device_work.hpp"

namespace ada {

struct MemoryPeak {
  struct Holder {
    std::string op;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
  };

  std::int64_t device = 0;
  MemorySample at;
  std::vector<Holder> alive;            // the largest first
  std::vector<MemorySample> over_time;  // on that device, each the peak of its stretch
};

// What the framework's allocator did. The window is known only later, so all of it is kept, on disk if need
// be.
class MemoryLog {
 public:
  explicit MemoryLog(const Budget& budget)
      : records_(budget, Budget::Cache::results), allocations_(budget, Budget::Cache::results) {}

  // A negative figure is one that the file does not have.
  void add_record(std::int64_t device, const MemorySample& sample);
  void add_allocation(std::string_view op, std::int64_t device, std::int64_t bytes, Nanos allocated,
                      Nanos released);

  [[nodiscard]] std::optional<MemoryPeak> peak_within(Window window) const;

 private:
  struct Record {
    MemorySample sample;
    std::int64_t device;
  };

  struct Allocation {
    Window life;
    std::int64_t bytes;
    std::int64_t device;
    NameId op;
  };

  [[nodiscard]] std::vector<MemoryPeak::Holder> alive_at(const MemoryPeak& peak) const;

  SpillArray<Record> records_;
  SpillArray<Allocation> allocations_;
  Names ops_;
};

}  // namespace ada
