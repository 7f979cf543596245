#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The raw files of a step trace: docs/reference/step-traces.md.
namespace ada::step {

struct Record {
  std::uint64_t tag = 0;
  std::uint64_t count = 0;
  std::uint16_t stream = 0;
};

// Decodes training_trace from pieces of any length, since a record may span slices.
class RecordParser {
 public:
  // The records that these bytes complete. Valid until the next call.
  const std::vector<Record>& feed(std::string_view bytes);
  [[nodiscard]] std::size_t bytes_left_over() const { return pending_.size(); }

 private:
  std::string pending_;
  std::vector<Record> records_;
};

// Whether Framework.host.vm.task_desc_info has the op that sets up the data queue, in a step of its own.
bool sets_up_data_queue(std::string_view task_descriptions);

// Op names by tag.
using PointNames = std::map<std::uint64_t, std::string>;

// Adds the lines of Framework.host.vm.point. Returns how many others were passed over.
std::int64_t parse_points(std::string_view text, PointNames& names);

}  // namespace ada::step
