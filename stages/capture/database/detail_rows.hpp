#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "stages/capture/database/rows.hpp"
#include "stages/capture/kernel_details.hpp"

namespace ada::capture {

// Fills the vendor's kernel table from a database. It has scans of its own, so that other runs read none of
// the further columns.
class DatabaseDetailRows {
 public:
  DatabaseDetailRows(Database& database, KernelDetails& table, const ImportTarget& target);

  // In the order in which they must be read.
  [[nodiscard]] std::vector<TableScan> scans();
  // After the last scan.
  void finish();

 private:
  using Cells = TableScan::Cells;

  // Of a globalTaskId. Each id is 1 more than the true one, so that 0 stands for none.
  struct TaskInfo {
    std::uint32_t description;
    std::uint32_t collective;
  };

  struct CollectiveInfo {
    bool has_part;
    std::int64_t device;
    std::int64_t model;
  };

  // A graph runs one task many times. Its runs and its sets of counters are paired in their order.
  struct Run {
    std::int64_t id;
    Nanos start, end;
    std::int64_t device, model, stream, task, context;

    [[nodiscard]] std::pair<std::int64_t, Nanos> key() const { return {id, start}; }
  };

  struct CounterSet {
    std::int64_t id;
    std::uint64_t position;
    KernelDetails::Counters values;

    [[nodiscard]] std::pair<std::int64_t, std::uint64_t> key() const { return {id, position}; }
  };

  struct CounterValue {
    std::int64_t id;
    std::int64_t thousandths;
  };

  void take_kernel_info(Cells row);
  void take_part_info(Cells row);
  void take_counter(Cells row);
  void take_task(Cells row);
  void take_collective(Cells row);
  void sort_counters(ExternalSorter<CounterSet, ByKey<&CounterSet::key>>& sets);

  Database& database_;
  KernelDetails& table_;
  SortSpace& space_;
  std::int64_t usual_device_;

  boost::unordered_flat_map<std::array<std::int64_t, 13>, std::uint32_t> descriptions_;  // as in TaskInfo
  std::map<std::int64_t, std::optional<std::size_t>> column_of_name_;
  std::vector<SpillArray<CounterValue>> columns_;  // each lists the same tasks in the same order
  SpillArray<TaskInfo> tasks_;
  SpillArray<CollectiveInfo> collectives_;
  ExternalSorter<Run, ByKey<&Run::key>> runs_;
};

}  // namespace ada::capture
