#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>
#include <span>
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

  // `calls` lie beside the index's signatures.
  void list_efficiency(std::vector<Amount> calls, Structure& structure) const;
  [[nodiscard]] WorkDone work_in(TaskRange tasks) const;

 private:
  [[nodiscard]] Cost cost_of(std::uint32_t signature) const;
  [[nodiscard]] std::optional<double> peak_for(const Cost& cost) const;
  // Nothing if calls that take this long would be faster than the card can be.
  [[nodiscard]] std::optional<double> possible_flops(const Cost& cost, double duration) const;
  void merge_alike(std::span<const std::uint32_t> signatures, std::vector<Amount>& calls) const;

  const DeviceView& view_;
  MatrixCores cores_;
  std::optional<double> peak_tflops_;
  boost::unordered_flat_map<NameId, CostRule> rules_;  // by type
};

}  // namespace ada::structure
