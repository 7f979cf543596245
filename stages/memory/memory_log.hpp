#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/attribute/filter.hpp"
#include "stages/model/device_work.hpp"

namespace ada {

// The owner of the framework's allocator pools, among the owners of a process's memory.
inline constexpr std::string_view framework_owner = "framework";

// The instant at which the framework's tensors took the most memory on one device.
struct MemoryPeak {
  struct Holder {
    std::string op;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
  };

  struct Tensor {
    std::string op;
    std::int64_t bytes = 0;
    std::optional<Nanos> lifetime;  // if the profile has both its allocation and its release
  };

  struct Owner {
    std::string name;
    std::int64_t bytes = 0;
  };

  std::int64_t device = 0;
  MemorySample at;
  std::vector<MemorySample> over_time;  // on that device, each the peak of its stretch

  // Each of these lists has the largest first.
  std::vector<Holder> alive;
  std::vector<Tensor> largest_tensors;

  // The driver samples these two, so they are of the sample in which the process held the most.
  std::optional<std::int64_t> process_bytes;
  std::vector<Owner> owners;

  std::optional<std::int64_t> capacity;  // of the card
};

// What a profile says about device memory. The window is known only later, so all of it is kept, on disk if
// need be. A negative figure is one that the file does not have.
class MemoryLog {
 public:
  explicit MemoryLog(const Budget& budget)
      : records_(budget, Budget::Cache::results),
        allocations_(budget, Budget::Cache::results),
        usages_(budget, Budget::Cache::results) {}

  // From the framework's allocator.
  void add_record(std::int64_t device, const MemorySample& sample);
  void add_allocation(std::string_view op, std::int64_t device, std::int64_t bytes, Nanos allocated,
                      Nanos released);

  // From the driver: what the whole process holds, and what one library in it holds.
  void add_process_usage(std::int64_t device, Nanos time, std::int64_t bytes);
  void add_owner_usage(std::string_view owner, std::int64_t device, Nanos time, std::int64_t bytes);
  void set_capacity(std::int64_t device, std::int64_t bytes);

  [[nodiscard]] std::optional<MemoryPeak> peak_within(Window window) const;

 private:
  struct Record {
    MemorySample sample;
    std::int64_t device;
  };

  struct Allocation {
    Window life;  // from -1 if it began before the profile
    std::int64_t bytes;
    std::int64_t device;
    NameId op;
  };

  struct Usage {
    Nanos time;
    std::int64_t bytes;
    std::int64_t device;
    NameId owner;  // no_name for the whole process
  };

  void add_tensors(MemoryPeak& peak) const;
  void add_owners(MemoryPeak& peak, Window window) const;
  [[nodiscard]] std::int64_t reserved_at(std::int64_t device, Nanos time) const;

  SpillArray<Record> records_;
  SpillArray<Allocation> allocations_;
  SpillArray<Usage> usages_;
  Names ops_;
  Names owners_;
  std::map<std::int64_t, std::int64_t> capacities_;  // by device
};

}  // namespace ada
