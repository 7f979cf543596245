#pragma once

#include <optional>
#include <vector>

#include "core/time/durations.hpp"
#include "stages/structure/costs.hpp"
#include "stages/structure/finder/device_view.hpp"
#include "stages/structure/structure.hpp"

namespace ada::structure {

// What is known of the card beyond its counters.
struct Card {
  MatrixCores cores;
  std::optional<double> peak_tflops;  // the user's figure for 16 bits
};

// The work of a profile's kernels, and how near it comes to what the card can do.
class CostModel {
 public:
  CostModel(const DeviceView& view, const Card& card);

  [[nodiscard]] std::optional<double> peak_tflops() const { return peak_tflops_; }

  // `calls` lie beside the index's signatures. The longest come first.
  [[nodiscard]] std::vector<Efficiency> efficiency(const std::vector<Durations>& calls) const;
  [[nodiscard]] WorkDone work_in(TaskRange tasks) const;

 private:
  [[nodiscard]] std::optional<double> peak_for(std::uint32_t signature) const;
  // Nothing if calls that take this long would be faster than the card can be.
  [[nodiscard]] std::optional<double> possible_flops(std::uint32_t signature, double duration) const;

  const DeviceView& view_;
  std::vector<Cost> costs_;  // beside the index's signatures
  std::optional<double> peak_tflops_;
};

}  // namespace ada::structure
