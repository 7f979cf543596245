#include "grammars/capture/raw/device_records.hpp"

#include <algorithm>

namespace ada::capture::raw {
namespace {

PartRecord decode_short_part(Fields part) {
  return {.name = part.u64(0),
          .group = part.u64(16),
          .bytes = part.u64(80),
          .rank = part.u32(24),
          .peer = part.u32(28),
          .plane = 0,
          .context = none,
          .link = part.u8(102),
          .is_sdma = part.u8(103) == 0,
          .is_rdma_payload = part.u8(104) == 1};
}

}  // namespace

std::vector<FrequencyRecord> decode_frequencies(Fields record) {
  std::vector<FrequencyRecord> entries(record.u32(4) == 0 ? std::min<std::size_t>(record.u32(0), 55) : 0);
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = {record.u64(8 + (16 * i)), record.u32(16 + (16 * i))};
  return entries;
}

std::vector<AicpuRecord> decode_aicpu(Fields record, bool has_wide_streams) {
  using enum AicpuRecord::Subject;
  const auto id_at = [&](std::size_t stream, std::size_t task) {
    return task_id_in(record.u16(stream), record.u16(task), has_wide_streams);
  };
  std::vector<AicpuRecord> found;
  const Header header = decode_header(record);
  switch (header.type) {
    case 6:
      found.push_back({part, header.time, id_at(144, 140), 0, decode_part(record)});
      break;
    case 10:
      found.push_back({hccl_kernel, header.time, id_at(54, 56)});
      break;
    case 12:
      if (record.u16(32) <= 1)
        found.push_back(
            {record.u16(32) == 0 ? first_part : last_part, header.time, id_at(28, 30), id_at(24, 26).stream});
      break;
    case 13:  // each part has its own time, and the header has none
      for (const std::size_t at : {24U, 140U}) {
        const PartRecord one = decode_short_part(record.from(at));
        if (one.group != 0) found.push_back({part, record.u64(at + 48), id_at(at + 96, at + 88), 0, one});
      }
      break;
    default:
      break;
  }
  return found;
}

}  // namespace ada::capture::raw
