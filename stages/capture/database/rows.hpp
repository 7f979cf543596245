#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <functional>
#include <span>

#include "core/io/spill_array.hpp"
#include "core/text/hash.hpp"
#include "stages/capture/database/connection.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// One pass over some columns of a table, all read as integers.
struct TableScan {
  using Cells = std::span<const std::int64_t>;

  std::string_view table;
  // A column with several names has them with | between. It may stand in an expression, as in
  // round(value*1000).
  std::vector<std::string_view> columns;
  std::function<void(Cells)> take;
  std::string condition = "1";
};

inline constexpr std::int64_t largest_row_id = (std::int64_t{1} << 32) - 1;

constexpr bool is_row_id(std::int64_t id) { return id >= 0 && id <= largest_row_id; }
constexpr bool is_time_span(Nanos start, Nanos end) {
  return start >= 0 && end >= start && end <= forever / 2;
}

constexpr std::string_view without_inner_quotes(std::string_view shapes) {
  return shapes.size() > 1 && shapes.starts_with('"') && shapes.ends_with('"')
             ? shapes.substr(1, shapes.size() - 2)
             : shapes;
}

// Turns the rows of a profiler's database into a timeline's records. Tables have no index to
// join them by, so those that others refer to come first, and go into arrays by their ids.
class DatabaseRows {
 public:
  DatabaseRows(Database& database, const ImportTarget& target);

  // In the order in which they must be read.
  [[nodiscard]] std::vector<TableScan> scans();

 private:
  using Cells = TableScan::Cells;

  static constexpr std::size_t most_pipes = 16;

  // Of one task. Each is 1 more than the database has, so that 0 stands for none.
  struct Counters {
    std::array<float, most_pipes> ratios;
    float cube_cycles;
    float cube_time;  // in nanoseconds
  };

  struct Stack {
    NameId frame;  // the innermost of the user's
    std::int64_t depth;
  };

  // Ids of texts, but for the figures.
  struct KernelInfo {
    std::int64_t name, core, type, input_shapes, input_types, input_formats, output_shapes, output_types,
        blocks;
  };
  struct PartInfo {
    std::int64_t type, group, plane, own_rank, peer, bytes;
  };
  struct TaskInfo {
    enum class Table : std::uint8_t { none, kernel, part } table;
    union {
      KernelInfo kernel;
      PartInfo part;
    };
  };

  struct KnownKind {
    KindId id;
    std::optional<std::int64_t> step;  // if it marks one
  };

  using Key = std::array<std::int64_t, 12>;  // what a kind is made from, after its thread

  struct KeyHash {
    using is_avalanching = void;
    std::size_t operator()(const Key& key) const { return XXH3_64bits(key.data(), sizeof key); }
  };

  void take_frame(Cells row);
  void take_connection(Cells row);
  void take_python_call(Cells row);
  void take_cann_call(Cells row);
  void take_pause(Cells row);
  void take_range(Cells row);
  void take_step(Cells row);
  void take_kernel_info(Cells row);
  void take_part_info(Cells row);
  void take_counter(Cells row);
  void take_task(Cells row);
  void take_collective(Cells row);
  void take_memory_record(Cells row);
  void take_allocation(Cells row);
  void take_process_memory(Cells row);
  void take_module_memory(Cells row);

  KindId kernel_kind(const KernelInfo& info, PlaceId stream, Cells task);
  void add_part(const PartInfo& info, std::int64_t device, Nanos start, Nanos end);
  bool is_span(Nanos start, Nanos end);
  bool is_id(std::int64_t id);
  NameId text(std::int64_t id);
  std::string_view text_view(std::int64_t id) { return timeline_.texts[text(id)]; }
  [[nodiscard]] int device_of(std::int64_t written) const;
  template <class Make>
  PlaceId thread_of(const std::array<std::int64_t, 4>& key, Make make);
  PlaceId host_thread(std::int64_t global_tid);
  PlaceId group_thread(std::int64_t device, std::int64_t group);
  void find_counters();

  template <class Make>
  KnownKind kind_of(const Key& key, Make make);

  Database& database_;
  ReadDetails details_;
  TimelineRecords& timeline_;
  MemoryLog& memory_;
  Problems& problems_;

  std::int64_t usual_device_ = 0;
  std::map<std::int64_t, std::string> api_types_;
  std::map<std::int64_t, std::string> data_types_;
  std::map<std::int64_t, std::string> modules_;  // of the driver
  std::map<std::int64_t, std::size_t> pipes_;    // by the id of the ratio's name
  std::optional<std::size_t> mac_pipe_;
  std::int64_t cube_cycles_name_ = Database::null;
  std::int64_t cube_time_name_ = Database::null;
  boost::unordered_flat_map<std::array<std::int64_t, 4>, PlaceId> threads_;

  SpillArray<Stack> stacks_;
  SpillArray<std::int64_t> correlations_;  // plus 1
  SpillArray<TaskInfo> tasks_;
  SpillArray<Counters> counters_;

  // Names that differ only in an address each have an id in the database, so this is emptied now and then.
  boost::unordered_flat_map<std::int64_t, NameId> texts_;
  boost::unordered_flat_map<Key, KnownKind, KeyHash> kinds_;
  boost::unordered_flat_map<std::int64_t, NameId> user_frames_;  // no_name for a library's
};

}  // namespace ada::capture
