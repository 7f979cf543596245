#pragma once

#include <vector>

#include "stages/structure/finder/outline.hpp"

namespace ada::structure {

// The layers of one pass, which follow each other without a gap.
struct LayerStack {
  enum class Of : std::uint8_t { forward, backward, draft };

  Of of;
  Stretch all;
  std::vector<Stretch> layers;  // only the first few passes have them
};

// In the order in which they run.
std::vector<LayerStack> layer_stacks(const Outline& outline, Stretch within);

// Fills in the structure's `layer`, `like_layers` and `slow_layers`.
void describe_layers(const DeviceView& view, const Outline& outline, const std::vector<LayerStack>& stacks,
                     Structure& structure);

// What lies in the layers and around them, the longest first.
std::vector<PartTime> parts_of(const DeviceView& view, const Outline& outline,
                               const std::vector<LayerStack>& stacks, Stretch within);

}  // namespace ada::structure
