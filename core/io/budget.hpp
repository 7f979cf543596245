#pragma once

#include <cstddef>
#include <filesystem>

namespace ada {

// What one input may use, and how that is shared out. The rest of `memory` is left for the program itself
// and for names. No setting here changes a byte of any report.
struct Budget {
  std::size_t memory = std::size_t{64} << 20;
  std::size_t threads = 1;
  std::filesystem::path temp_dir = "/tmp";
  std::size_t block_size = 256 << 10;  // with its records, a block stays in a core's own cache
  std::size_t run_length = 16 << 10;   // spans that are sorted together

  // For each of `workers` inputs that are converted side by side.
  [[nodiscard]] Budget share(std::size_t workers) const;

  // How many messages of this size may be under way in a graph.
  [[nodiscard]] std::size_t in_flight(std::size_t message_size) const;

  // Bytes for sorting.
  [[nodiscard]] std::size_t sort_memory() const;
};

}  // namespace ada
