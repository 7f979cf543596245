#pragma once

#include <vector>

#include "core/model/phase.hpp"
#include "stages/attribute/filter.hpp"

namespace ada {

// Time by phase in equal slices of a window, for each of a few lanes.
class Activity {
 public:
  Activity(Window window, std::size_t most_slices, std::size_t lanes);

  // What lies outside the window is left out.
  void add(std::size_t lane, Nanos from, Nanos to, Phase phase);

  [[nodiscard]] Window window() const { return window_; }
  [[nodiscard]] Nanos slice_length() const { return slice_length_; }
  // The last slice may be shorter than the others.
  [[nodiscard]] Nanos length_of(std::size_t slice) const {
    return std::min(slice_length_, window_.to - window_.from - (static_cast<Nanos>(slice) * slice_length_));
  }
  [[nodiscard]] const std::vector<PhaseTimes>& slices(std::size_t lane) const { return lanes_[lane]; }

 private:
  Window window_;
  Nanos slice_length_;
  std::vector<std::vector<PhaseTimes>> lanes_;
};

}  // namespace ada
