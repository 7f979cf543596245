#pragma once

#include <cstddef>
#include <cstdint>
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

  // What the arrays that can spill keep in memory. One input has a few of them open at a time.
  enum class Cache : std::uint16_t {
    attribution = 32,  // self time and owner of each row, between two passes
    lookups = 64,      // rows that others refer to by id, and rows that wait for a later one
    links = 128,       // a number or two for each id
    results = 256,     // collectives, memory records and the like, which are written and read in order
  };
  [[nodiscard]] std::size_t bytes_for(Cache cache) const { return memory / static_cast<std::size_t>(cache); }

  // What is left for inputs and their sorters once the messages have their part.
  [[nodiscard]] std::size_t working_memory() const { return memory / 4 * 3; }

  // For each of `workers` inputs that are converted side by side.
  [[nodiscard]] Budget share(std::size_t workers) const;

  // How many messages of this size may be under way in a graph.
  [[nodiscard]] std::size_t in_flight(std::size_t message_size) const;

  // Bytes for sorting.
  [[nodiscard]] std::size_t sort_memory() const;
};

}  // namespace ada
