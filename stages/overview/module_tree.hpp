#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "stages/model/device_work.hpp"

namespace ada {

// A module, or as a leaf an op, with the device time of all that it issued.
struct ModuleNode {
  // The last is for tasks without a launch.
  static constexpr std::array<std::string_view, 4> passes{"forward", "backward", "optimizer", ""};

  std::string_view name;   // empty for the root, and for the tasks of no op
  std::size_t parent = 0;  // comes before it
  bool is_op = false;
  std::int64_t tasks = 0;
  Nanos time = 0;
  std::array<Nanos, passes.size()> by_pass{};
};

// The `most` nodes with the most time, in that order from the root. Their names point into `device_time`.
std::vector<ModuleNode> module_tree(std::span<const OwnedTime> device_time, std::size_t most);

}  // namespace ada
