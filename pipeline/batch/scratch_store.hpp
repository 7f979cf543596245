#pragma once

#include <array>
#include <exception>
#include <map>
#include <mutex>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "pipeline/batch/records.hpp"

namespace ada::batch {

// The records of a batch that has no output folder. They serve its verdict, and end with the process.
class ScratchStore : public Store {
 public:
  explicit ScratchStore(const Budget& budget) : blocks_(budget, Budget::Cache::lookups) {}

  // Writing never fails, as the reports matter more than the verdict.
  std::unique_ptr<Draft> begin_record(const std::string& id) override;
  [[nodiscard]] std::unique_ptr<std::streambuf> open_record(const std::string& id) const override;
  [[nodiscard]] std::string name_of_record(const std::string& id) const override { return id; }
  [[nodiscard]] std::size_t count_records() const override;

 private:
  class Writer;
  class Reader;

  struct Block {
    std::uint32_t size;
    std::array<char, 1020> bytes;
  };
  // The first block and the end of each piece that was written.
  using Pieces = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

  mutable std::mutex mutex_;
  SpillArray<Block> blocks_;
  std::map<std::string, Pieces> records_;
  std::exception_ptr failure_;  // of writing, which reading then throws
};

}  // namespace ada::batch
