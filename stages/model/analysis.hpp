#pragma once

#include <memory>
#include <span>

#include "stages/attribute/filter.hpp"
#include "stages/attribute/self_time.hpp"
#include "stages/reduce/profile.hpp"

namespace ada {

struct Recording;

// A format's own stage in the graph. It sees a recording's rows beside the reports, and leaves tables and
// findings in Recording::notes. What else it holds is the typed result that the format's own reports get.
class Analysis {
 public:
  virtual ~Analysis() = default;

  // For a format with an owner rule of its own.
  [[nodiscard]] virtual std::unique_ptr<Attributor> make_attributor(const Attributor::Setup& setup) const {
    return std::make_unique<SelfTimeSweep<NoOwnerRule>>(setup);
  }

  // Comes before the recording's timeline is analysed. `filter` lasts until finish().
  virtual void prepare(Recording& /*recording*/, const Filter& /*filter*/) {}

  // Returns whether it wants the rows.
  virtual bool start(const Filter& /*filter*/) { return false; }

  // All rows in report order: unfiltered, and not attributed.
  virtual void add(std::span<const Row> /*rows*/) {}

  // What needs no row, and runs at the same time as add().
  virtual void work_beside_rows() {}

  virtual void finish(Recording& /*recording*/, Profile& /*profile*/) {}
};

}  // namespace ada
