#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/io/file.hpp"
#include "core/model/span.hpp"

namespace ada {

// Carries what the SelfTimeSweep found to a second pass over the same rows, for reports that need it in
// order. Rows become final nearly in order, so the latest facts stay in memory and older ones go to disk in
// bulk.
class AttributionStore {
 public:
  AttributionStore(std::uint64_t rows, std::size_t tracks, std::size_t window,
                   std::filesystem::path temp_dir);

  void record(std::span<const Row> attributed);
  // `rows` are consecutive, and each call goes on where the last one stopped.
  void apply(std::span<Row> rows);

 private:
  struct Fact {
    Nanos self;
    std::uint32_t owner;
    std::uint32_t depth : 24;
    std::uint32_t execution : 8;
  };
  static_assert(sizeof(Fact) == 16);

  void slide();

  std::filesystem::path temp_dir_;
  std::optional<File> file_;  // the facts before `window_start_`
  std::uint64_t window_start_ = 0;
  std::vector<Fact> window_;
  std::vector<Fact> loaded_;
  std::vector<Row> executions_;  // the latest on each track
};

}  // namespace ada
