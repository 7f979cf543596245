#pragma once

#include <vector>

#include "stages/structure/finder/layout.hpp"

namespace ada::structure {

// The layers of one pass, which follow each other without a gap.
struct LayerStack {
  enum class Of : std::uint8_t { forward, backward, draft };

  Of of;
  KernelRange all;
  std::vector<KernelRange> layers;  // only the first few passes have them
};

// The median layer is taken from this many, which bounds its memory.
inline constexpr std::int64_t most_sampled_layers = 256;

// In the order in which they run. The first stacks list their layers, up to about `most_listed` in all.
std::vector<LayerStack> layer_stacks(const Layout& layout, KernelRange within,
                                     std::int64_t most_listed = most_sampled_layers);

// Fills in the structure's `layer`, `like_layers` and `slow_layers`.
void describe_layers(const DeviceView& view, const Layout& layout, const std::vector<LayerStack>& stacks,
                     Structure& structure);

// Of every whole pass in the capture.
void list_layer_times(const DeviceView& view, const Layout& layout, SpillArray<LayerTime>& times);

// What lies in the layers and around them, the longest first.
std::vector<PartTime> parts_of(const DeviceView& view, const Layout& layout,
                               const std::vector<LayerStack>& stacks, KernelRange within);

}  // namespace ada::structure
