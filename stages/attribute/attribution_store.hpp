#pragma once

#include <span>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "core/model/span.hpp"

namespace ada {

// Carries what an Attributor found to a second pass over the same rows, for reports that need it in order.
class AttributionStore {
 public:
  AttributionStore(std::size_t tracks, const Budget& budget);

  void record(std::span<const Row> attributed);

  // Each call goes on where the last one stopped.
  void apply(std::span<Row> rows);

 private:
  struct Attribution {
    Nanos self;
    Nanos self_in_window;
    std::uint32_t owner;
    std::uint32_t depth : 24;
    std::uint32_t category : 8;
  };

  SpillArray<Attribution> by_index_;
  std::vector<Row> category_openers_;  // the latest on each track
};

}  // namespace ada
