#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "core/model/limits.hpp"
#include "stages/capture/database/rows.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture {
namespace {

// Fills the vendor's kernel table from a database. It has scans of its own, so that other runs read none of
// the further columns.
class DetailRows : public TableReader {
 public:
  DetailRows(Database& database, KernelDetails& table, const ImportTarget& target)
      : database_(database),
        table_(table),
        space_(target.space),
        usual_device_(target.facts.device),
        tasks_(space_.budget(), Budget::Cache::links),
        collectives_(space_.budget(), Budget::Cache::results),
        runs_(space_) {
    columns_.reserve(KernelDetails::most_counters);
    const std::vector<std::string> present = database.columns_of("COMPUTE_TASK_INFO");
    if (!present.empty() && std::ranges::count(present, "opState") == 0)
      table.unfilled.emplace_back("OP State and HF32 Eligible, because this database is from an older CANN");
  }

  [[nodiscard]] std::vector<TableScan> scans() override {
    const std::string kernel_columns =
        "name opType opState taskType blockNum|blockDim mixBlockNum|mixBlockDim hf32Eligible inputShapes "
        "inputDataTypes inputFormats outputShapes outputDataTypes outputFormats globalTaskId";
    const auto call = [this](auto take) { return std::bind_front(take, this); };
    return {{"COMPUTE_TASK_INFO", kernel_columns, call(&DetailRows::take_kernel_info)},
            {"COMMUNICATION_SCHEDULE_TASK_INFO", kernel_columns, call(&DetailRows::take_kernel_info)},
            {"COMMUNICATION_TASK_INFO", "globalTaskId opId", call(&DetailRows::take_part_info)},
            {"TASK_PMU_INFO", "globalTaskId name round(value) round(value*1000)",
             call(&DetailRows::take_counter), "value not null"},
            {"TASK", "globalTaskId startNs endNs deviceId modelId streamId taskId contextId",
             call(&DetailRows::take_task)},
            {"COMMUNICATION_OP", "opId startNs endNs deviceId opName opType",
             call(&DetailRows::take_collective)}};
  }

  void finish() override {
    ExternalSorter<CounterSet, ByKey<&CounterSet::key>> sets(space_);
    sort_counters(sets);
    runs_.finish();
    auto set = sets.cursor();
    for (auto run = runs_.cursor(); run; run.advance()) {
      KernelDetails::Row row{run->start,  run->end,  run->device,  run->model,
                             run->stream, run->task, run->context, tasks_[run->id].description - 1};
      while (set && set->id < run->id) set.advance();
      if (set && set->id == run->id) {
        row.counters = set->values;
        set.advance();
      }
      table_.rows.add(row);
    }
  }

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

  // The timeline's scans read the same rows, and count those that are damaged.
  void take_kernel_info(Cells row) {
    if (!is_row_id(row[13])) return;
    std::array<std::int64_t, 13> key{};
    std::ranges::copy(row.first(key.size()), key.begin());
    const std::uint32_t description = find_or_add(descriptions_, key, [&] {
      limits::distinct_names.check(descriptions_.size() + 1);
      const auto text = [&](std::size_t column) { return database_.text_of(row[column]); };
      const auto number = [&](std::size_t column) {
        return row[column] < 0 ? "" : std::to_string(row[column]);
      };
      const std::optional<std::uint32_t> id = table_.describe(
          {text(0), text(1), text(2), text(3), number(4), number(5), text(6), without_inner_quotes(text(7)),
           text(8), text(9), without_inner_quotes(text(10)), text(11), text(12)});
      return id ? *id + 1 : 0;
    });
    tasks_.set(row[13], {.description = description});
  }

  void take_part_info(Cells row) {
    if (!is_row_id(row[0]) || !is_given(row[1])) return;
    TaskInfo info = tasks_[row[0]];
    info.collective = static_cast<std::uint32_t>(row[1] + 1);
    tasks_.set(row[0], info);
  }

  void take_counter(Cells row) {
    const auto [known, is_new] = column_of_name_.try_emplace(row[1]);
    if (is_new) {
      limits::columns.check(column_of_name_.size());
      known->second = table_.add_counter(database_.text_of(row[1]));
      if (known->second)
        columns_.emplace_back(space_.budget().temp_dir,
                              space_.budget().bytes_for(Budget::Cache::results) / 4);
    }
    if (!known->second) return;
    // A database has its times in nanoseconds.
    const bool is_time = table_.counter_columns[*known->second].ends_with("(us)");
    columns_[*known->second].push_back({row[0], is_time ? row[2] : row[3]});
  }

  void take_task(Cells row) {
    if (!is_row_id(row[0]) || !is_time_span(row[1], row[2])) return;
    const TaskInfo info = tasks_[row[0]];
    const std::int64_t device = is_given(row[3]) ? row[3] : usual_device_;
    if (info.collective > 0) collectives_.set(info.collective - 1, {true, device, row[4]});
    if (info.description > 0) runs_.add({row[0], row[1], row[2], device, row[4], row[5], row[6], row[7]});
  }

  // Only its parts tell a collective's model and, in an older database, its device.
  void take_collective(Cells row) {
    if (!is_time_span(row[1], row[2])) return;
    CollectiveInfo info = is_given(row[0]) ? collectives_[row[0]] : CollectiveInfo{};
    if (!info.has_part) info = {false, usual_device_, KernelDetails::no_id};
    table_.rows.add(
        {.start = row[1],
         .end = row[2],
         .device = is_given(row[3]) ? row[3] : info.device,
         .model = info.model,
         .description = table_.describe_collective(database_.text_of(row[4]), database_.text_of(row[5]))});
  }

  // A column that does not list the tasks as the first does has lost rows. Its later values cannot be placed.
  void sort_counters(ExternalSorter<CounterSet, ByKey<&CounterSet::key>>& sets) {
    std::vector<bool> is_broken(columns_.size());
    for (std::uint64_t position = 0; !columns_.empty() && position < columns_.front().size(); ++position) {
      CounterSet set{columns_.front()[position].id, position, KernelDetails::no_counters()};
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (position >= columns_[column].size() || columns_[column][position].id != set.id)
          is_broken[column] = true;
        if (!is_broken[column]) set.values[column] = columns_[column][position].thousandths;
      }
      sets.add(set);
    }
    sets.finish();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (is_broken[column])
        table_.unfilled.push_back(fmt::format("{} in some rows, because TASK_PMU_INFO is incomplete",
                                              table_.counter_columns[column]));
    }
  }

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

}  // namespace

std::unique_ptr<TableReader> make_detail_rows(Database& database, KernelDetails& table,
                                              const ImportTarget& target) {
  return std::make_unique<DetailRows>(database, table, target);
}

}  // namespace ada::capture
