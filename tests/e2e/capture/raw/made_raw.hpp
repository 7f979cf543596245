#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/files.hpp"

// Writes the raw data of a made capture, record by record, in a form that the vendor's exporters take too.
namespace ada::test::raw {

using Micros = std::int64_t;  // since profiling began

struct Period {
  Micros start;
  Micros end;
};

struct Task {
  std::uint16_t stream;
  std::uint16_t id;
  std::uint16_t device = 0;
};

struct Tensor {
  std::vector<std::uint32_t> shape;
  bool is_output = false;
};

struct Op {
  std::string name;
  std::string type;
  std::uint32_t core = 0;
  std::vector<Tensor> tensors;
};

struct Part {
  std::string name;
  std::uint32_t peer = 1;
  std::uint64_t bytes = 0;
  std::uint32_t plane = 0;
};

// Bytes with little-endian fields.
class Record {
 public:
  explicit Record(std::size_t size) : bytes(size, '\0') {}

  Record& set(std::size_t offset, std::size_t size, std::uint64_t value);
  // Appends a tag, a length and a text.
  Record& add(std::uint16_t tag, std::string_view text);

  std::string bytes;
};

class MadeRaw {
 public:
  static constexpr std::uint16_t acl = 20'000, model = 15'000, node = 10'000, hccl = 5500, runtime = 5000;
  static constexpr std::uint32_t no_context = 0xFFFF'FFFF;
  static constexpr std::size_t whole_records = 1280 << 10;  // a size of slices that cuts no record

  // Of the host. All are on `thread`.
  void call(std::uint16_t level, std::string_view name, Period period, std::string_view item = {});
  void track(Micros time, Task task, std::string_view type, std::string_view kernel = {},
             std::uint16_t flip = 0);
  void describe(Micros time, const Op& op);
  void contexts(Micros time, std::uint16_t level, std::string_view op, const std::vector<std::uint32_t>& ids);
  void describe_collective(Micros time, std::string_view group, std::uint64_t count);
  void describe_part(Micros time, std::string_view group, const Part& part,
                     std::uint32_t context = no_context);
  void graph_stream(Micros time, std::uint16_t stream, std::uint16_t graph);
  void graph_kernel(Micros time, Task task, std::uint16_t graph, const Op& op);
  void aicpu_group(std::string_view group, std::uint32_t kernel_stream, std::uint32_t part_stream);
  void marker(Period period, std::string_view text);
  // A whole launch, which takes 4 µs from `time`.
  void launch(Micros time, Task task, const Op& op, std::string_view type = "KERNEL_AICORE");

  // Of a device.
  void run(Task task, Period period, unsigned queue_type = 0);
  // As if the first device had never logged what happened then.
  void drop_log(Micros time);
  void run_sub_task(Task task, std::uint16_t context, Period period, unsigned type);
  // The first counted event takes this share of the cycles.
  void counters(Task task, Micros end, unsigned mode, double share, bool is_of_vector_block = false);
  void flip(Micros time, Task task, std::uint16_t number);
  void aicpu_part(Micros time, Task task, std::string_view group, const Part& part);
  void aicpu_bound(Micros time, Task kernel, Task part, bool is_last);
  void aicpu_collective(Micros time, Task kernel, std::string_view group);

  // Writes a PROF_* folder under `folder`, and returns it.
  [[nodiscard]] Path write(const Path& folder, std::size_t slice_size = whole_records) const;

  static std::uint64_t host_ticks(Micros time) {
    return static_cast<std::uint64_t>(700'000'000'000 + (100 * time));
  }

  int platform = 5;
  int level = 1;
  bool records_shapes = false;  // at Level0
  bool is_cann_8_5 = false;
  std::uint32_t thread = 41;
  std::map<std::string, std::string> series;  // by the path of their slices, without the number

 private:
  std::uint64_t hash(std::string_view name);
  std::uint32_t type_id(std::uint16_t of_level, std::string_view name);
  [[nodiscard]] Record host_record(std::size_t size, std::uint16_t of_level, std::uint32_t type,
                                   Micros time) const;
  void add_host(const std::string& name, const Record& record) {
    series["host/data/" + name] += record.bytes;
  }
  void add_device(const std::string& name, std::uint16_t device, const Record& record);
  void add_logs(Task task, Period period, unsigned kind, unsigned queue_type, Record record);
  void write_settings(const Path& folder, int device) const;

  std::map<std::string, std::uint64_t, std::less<>> hashes_;
  std::map<std::pair<std::uint16_t, std::string>, std::uint32_t> types_;
  std::map<std::uint16_t, std::multimap<Micros, Record>> logs_;  // by device
};

}  // namespace ada::test::raw
