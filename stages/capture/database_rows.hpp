#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <span>

#include "core/io/spill_array.hpp"
#include "core/text/hash.hpp"
#include "stages/capture/database.hpp"
#include "stages/capture/memory.hpp"
#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// Turns the rows of a profiler's database into the events that its JSON would have. Tables have no index to
// join them by, so those that others refer to come first, and go into arrays by their ids.
class DatabaseRows {
 public:
  using Cells = std::span<const std::int64_t>;

  struct TableScan {
    std::string_view table;
    std::vector<std::string_view> columns;  // a column with several names has them with | between
    void (DatabaseRows::*take)(Cells);
    std::string condition = "1";
  };

  DatabaseRows(Database& database, bool details, const Budget& budget, TimelineEvents& timeline,
               MemoryLog& memory, Problems& problems);

  // In the order in which they must be read.
  [[nodiscard]] std::vector<TableScan> scans() const;

 private:
  static constexpr std::size_t most_pipes = 16;
  using Ratios = std::array<float, most_pipes>;

  struct Stack {
    NameId frame;  // the innermost of the user's
    std::int64_t depth;
  };

  struct TaskInfo {
    enum class Kind : std::uint8_t { none, kernel, part } kind;
    std::int64_t name, type, op_type, shapes, data_types;  // of a kernel; a part has only `type`
    std::int64_t group, plane, peer;
  };

  struct KnownKind {
    KindId id;
    std::optional<std::int64_t> step;  // if it marks one
  };

  struct KeyHash {
    using is_avalanching = void;
    std::size_t operator()(const std::array<std::int64_t, 8>& key) const {
      return XXH3_64bits(key.data(), sizeof key);
    }
  };

  void take_frame(Cells row);
  void take_connection(Cells row);
  void take_python_call(Cells row);
  void take_cann_call(Cells row);
  void take_pause(Cells row);
  void take_step(Cells row);
  void take_kernel_info(Cells row);
  void take_part_info(Cells row);
  void take_ratio(Cells row);
  void take_task(Cells row);
  void take_collective(Cells row);
  void take_memory_record(Cells row);
  void take_allocation(Cells row);

  KindId kernel_kind(const TaskInfo& info, ThreadKey stream, std::int64_t task, Nanos duration);
  void add_part(const TaskInfo& info, std::int64_t device, Nanos start, Nanos end);
  bool is_span(Nanos start, Nanos end);
  bool is_id(std::int64_t id);
  NameId text(std::int64_t id);
  std::int64_t device_pid(std::int64_t device, bool communicates);
  ThreadKey group_thread(std::int64_t device, std::int64_t group);

  template <class Make>
  KnownKind kind_of(const std::array<std::int64_t, 8>& key, Make make);

  Database& database_;
  bool details_;
  TimelineEvents& timeline_;
  MemoryLog& memory_;
  Problems& problems_;

  std::int64_t usual_device_ = 0;
  std::map<std::int64_t, std::string> api_types_;
  std::map<std::int64_t, std::string> data_types_;
  std::map<std::int64_t, std::size_t> pipes_;    // by the id of the ratio's name
  std::map<std::int64_t, std::int64_t> groups_;  // numbers from 0, by the id of their name

  SpillArray<Stack> stacks_;
  SpillArray<std::int64_t> correlations_;  // plus 1
  SpillArray<TaskInfo> tasks_;
  SpillArray<Ratios> ratios_;  // plus 1

  // Names that differ only in an address each have an id in the database, so this is emptied now and then.
  boost::unordered_flat_map<std::int64_t, NameId> texts_;
  boost::unordered_flat_map<std::array<std::int64_t, 8>, KnownKind, KeyHash> kinds_;
  boost::unordered_flat_map<std::int64_t, NameId> user_frames_;  // no_name for a library's
};

}  // namespace ada::capture
