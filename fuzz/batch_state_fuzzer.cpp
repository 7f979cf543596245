#include <sstream>

#include "fuzz/harness.hpp"
#include "sinks/batch/frames.hpp"
#include "sinks/batch/state.hpp"
#include "sinks/tables/ops_csv.hpp"

namespace ada::fuzz {
namespace {

template <class Step>
void attempt(Step step) {
  try {
    step();
  } catch (const Error&) {
    return;
  }
}

void try_payload(std::string_view payload) {
  attempt([&] { batch::decode_manifest(payload); });
  attempt([&] { batch::decode_head(payload); });
  attempt([&] { batch::decode_collectives(payload); });
  attempt([&] {
    const batch::StoredRecording dump = batch::decode_recording(payload);
    compare_kernels(dump.kernels(), 1, dump.kernels(), 2);
    OpSums sums;
    sums.add(dump.ops());
    sums.add(dump.ops());
    const OpTable table = std::move(sums).finish();
    for (const auto& [key, entry] : table.entries())
      ops_cells(key.first, key.second, entry.phase, entry, entry.sketch);
  });
}

}  // namespace

void try_bytes(std::string_view bytes) {
  // Mutations rarely keep a checksum, so the decoders also get the bytes as they are, and as the lengths
  // frame them.
  try_payload(bytes);
  constexpr std::size_t word = 8;
  for (std::size_t at = batch::first_line().size(); at + word < bytes.size();) {
    const std::size_t size =
        static_cast<unsigned char>(bytes[at]) + (256U * static_cast<unsigned char>(bytes[at + 1]));
    try_payload(bytes.substr(at + word, size));
    at += size + (2 * word);
  }
  std::istringstream stream{std::string(bytes)};
  batch::FrameReader frames(stream, "state");
  while (!frames.next().empty()) {
  }
}

}  // namespace ada::fuzz
