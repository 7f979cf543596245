#include "stages/structure/finder/efficiency.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <tuple>

#include "stages/structure/operands.hpp"

namespace ada::structure {
namespace {

// The cycles are summed over a kernel's blocks. A core's time grows too if there are more blocks than cores.
std::optional<double> peak_of(const DeviceView& view, Card card) {
  if (card.peak_tflops) return card.peak_tflops;
  std::vector<const CubeCounters*> cubes;
  std::int64_t most_blocks = 0;
  for (std::uint32_t signature = 0; signature < view.signatures.size(); ++signature) {
    const CubeCounters& cube = view.index.signatures[signature].cube;
    if (view.signatures[signature].family != Family::matmul || cube.most_blocks == 0) continue;
    most_blocks = std::max(most_blocks, cube.most_blocks);
    if (cube.core_time > 0 && cube.cycles > 0) cubes.push_back(&cube);
  }
  const std::int64_t cores = card.cores.count > 0 ? card.cores.count : most_blocks;
  std::vector<double> clocks;
  for (const CubeCounters* cube : cubes) {
    if (cube->most_blocks <= cores)
      clocks.push_back(cube->cycles / cube->core_time / static_cast<double>(cube->most_blocks));
  }
  std::ranges::sort(clocks);
  if (!clocks.empty()) card.cores.megahertz = std::round(clocks[clocks.size() / 2]);
  if (cores == 0 || card.cores.megahertz <= 0) return std::nullopt;
  return static_cast<double>(cores) * card.cores.megahertz * card.cores.rate_in_16_bits / 1e6;
}

}  // namespace

CostModel::CostModel(const DeviceView& view, const Card& card)
    : view_(view), peak_tflops_(peak_of(view, card)) {
  for (std::uint32_t signature = 0; signature < view.signatures.size(); ++signature) {
    costs_.push_back(cost_of(view.index.work_of(signature), view.signatures[signature].family,
                             view.index.signatures[signature].cube, card.cores));
  }
}

std::optional<double> CostModel::peak_for(std::uint32_t signature) const {
  const Cost& cost = costs_[signature];
  if (!peak_tflops_ || !cost.flops || cost.peak_factor == 0) return std::nullopt;
  return *peak_tflops_ * cost.peak_factor;
}

std::optional<double> CostModel::possible_flops(std::uint32_t signature, double duration) const {
  constexpr double clock_tolerance = 1.05;
  const std::optional<double> flops = costs_[signature].flops;
  const std::optional<double> peak = peak_for(signature);
  return flops && peak && *flops / 1e3 > *peak * clock_tolerance * duration ? std::nullopt : flops;
}

std::vector<Efficiency> CostModel::efficiency(const std::vector<Durations>& calls) const {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::optional<double>,
                         std::optional<double>>;
  std::map<Key, std::size_t> places;
  std::vector<Efficiency> rows;
  for (std::uint32_t signature = 0; signature < calls.size(); ++signature) {
    const TaskWork work = view_.index.work_of(signature);
    const Cost& cost = costs_[signature];
    if (calls[signature].count == 0 || !has_shapes(work)) continue;
    const std::optional<double> flops =
        possible_flops(signature, fraction(calls[signature].total, calls[signature].count));
    const std::optional<double> bytes =
        flops == cost.flops ? cost.bytes : std::nullopt;  // of the same shapes
    const auto [place, is_new] =
        places.try_emplace({work.type, work.input_shapes, cost.data_type, flops, bytes}, rows.size());
    if (is_new) {
      rows.push_back({.type = std::string(work.type),
                      .input_shapes = std::string(work.input_shapes),
                      .data_type = std::string(cost.data_type),
                      .family = view_.signatures[signature].family,
                      .flops = flops,
                      .bytes = bytes,
                      .peak_tflops = peak_for(signature)});
    }
    rows[place->second].count += calls[signature].count;
    rows[place->second].total += calls[signature].total;
  }
  std::ranges::stable_sort(rows, std::greater<>(), &Efficiency::total);
  return rows;
}

WorkDone CostModel::work_in(TaskRange tasks) const {
  WorkDone work;
  bool knows_peaks = true;
  double at_peak = 0;
  view_.for_each(tasks, [&](const DeviceTask& task, std::int64_t /*at*/) {
    const Cost& cost = costs_[task.signature];
    const Nanos time = task.end - task.start;
    const Family family = view_.family_of(task);
    if (family == Family::matmul || family == Family::attention || family == Family::exchange ||
        family == Family::other)
      work.may_multiply += time;
    if (!cost.flops || !view_.computes(task) || !possible_flops(task.signature, static_cast<double>(time)))
      return;
    const std::optional<double> peak = peak_for(task.signature);
    work.flops += *cost.flops;
    work.covered += time;
    knows_peaks &= peak.has_value();
    at_peak += *cost.flops / peak.value_or(1) / 1e3;
    if (family != Family::matmul || !cost.bytes) return;
    work.matmul_flops += *cost.flops;
    work.matmul_bytes += *cost.bytes;
    work.matmul_time += time;
  });
  if (knows_peaks && work.flops > 0) work.time_at_peak = at_peak;
  return work;
}

}  // namespace ada::structure
