#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/model/catalog.hpp"
#include "core/model/notes.hpp"
#include "core/time/durations.hpp"
#include "stages/attribute/self_time.hpp"
#include "stages/reduce/sketch.hpp"

namespace ada {

// The calls of one event for one owner.
struct Calls : Durations {
  Nanos self = 0;
  Nanos first = 0;  // the duration of the first in report order
  Nanos first_self = 0;
};

struct OpTotals : Calls {
  std::uint64_t first_index = ~std::uint64_t{0};
  NameId owner = no_name;
  NameId event = no_name;
  bool are_alike = true;  // they do the same work, so a first call that is slower has warmed up
};

// Summed over a recording's devices, but never over a device's streams.
struct DeviceTime {
  std::int64_t devices = 0;
  Nanos busy = 0;  // at least one stream computes
  Nanos free = 0;  // between the first task and the last, nothing runs
};

// All that a recording's spans reduce to.
struct Profile {
  std::shared_ptr<const Catalog> catalog;
  std::vector<OpTotals> ops;     // in no meaningful order
  std::vector<Sketch> sketches;  // of durations, beside `ops`, if they were asked for
  std::vector<TrackTime> tracks;
  std::int64_t spans = 0;  // that the filter kept
  std::int64_t filtered_out = 0;
  // Of a recording that ranks the device.
  std::optional<DeviceTime> device_time;
  // If a filter selects spans by what they are: the ranked self time that there is without it.
  std::optional<Nanos> unselected_self;
  bool holds_first_calls = true;  // the program did not run before it
  std::vector<Finding> causes;    // that only its format knows of; they compete with the common ones

  // Indexes into `ops`: the largest self time first, then by owner and event.
  [[nodiscard]] std::vector<std::size_t> by_self_time() const;
};

// Reduces attributed rows, which may come in any order.
class ProfileBuilder {
 public:
  ProfileBuilder(std::shared_ptr<const Catalog> catalog, bool with_sketches);

  void add(std::span<const Row> rows);
  Profile finish() && { return std::move(profile_); }

 private:
  std::uint32_t& place_of(const Row& row);
  std::uint32_t add_totals(const Row& row);

  Profile profile_;
  bool with_sketches_;
  // Places in `ops`, counted from 1: a grid of owners and the first events, and a map for further events.
  std::size_t grid_width_;
  std::vector<std::uint32_t> grid_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> beyond_grid_;
  std::vector<std::uint32_t> batch_places_;
};

}  // namespace ada
