#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "pipeline/formats/format.hpp"

// `ada-pa steps` for a capture, which here is any input whose analysis gives a table with the key "steps".
namespace ada::cli {

using StepTableHandler = std::function<void(const Input&, const Recording&, const Table&)>;

// Analyses the inputs at `path`, apart from logs. Returns whether any had such a table.
bool read_capture_steps(const std::string& path, const Budget& budget, const StepTableHandler& handle);

struct StepChoice {
  std::optional<std::string> step;
  std::optional<std::string> device;
};

// The table with all the rows of that step and device.
Table chosen_steps(const Table& steps, const StepChoice& choice);

// "steps 3 to 7, on device 0", for a user who asked for another.
std::string available_steps(const Table& steps);

}  // namespace ada::cli
