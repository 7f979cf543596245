#include "stages/structure/finder/efficiency.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "stages/model/find_or_add.hpp"
#include "stages/structure/operands.hpp"

namespace ada::structure {
namespace {

// The cycles are summed over a kernel's blocks. A core's time grows too if there are more blocks than cores.
std::optional<double> peak_of(const DeviceView& view, Card card) {
  if (card.peak_tflops) return card.peak_tflops;
  std::vector<std::uint32_t> measured;
  std::int64_t most_blocks = 0;
  for (std::uint32_t signature = 0; signature < view.signatures.size(); ++signature) {
    const CubeCounters cube = view.index.cube_of(signature);
    if (view.signatures[signature].family != Family::matmul || cube.most_blocks == 0) continue;
    most_blocks = std::max(most_blocks, cube.most_blocks);
    if (cube.core_time > 0 && cube.cycles > 0) measured.push_back(signature);
  }
  const std::int64_t cores = card.cores.count > 0 ? card.cores.count : most_blocks;
  std::vector<double> clocks;
  for (const std::uint32_t signature : measured) {
    if (const CubeCounters cube = view.index.cube_of(signature); cube.most_blocks <= cores)
      clocks.push_back(cube.cycles / cube.core_time / static_cast<double>(cube.most_blocks));
  }
  std::ranges::sort(clocks);
  if (!clocks.empty()) card.cores.megahertz = std::round(clocks[clocks.size() / 2]);
  if (cores == 0 || card.cores.megahertz <= 0) return std::nullopt;
  return static_cast<double>(cores) * card.cores.megahertz * card.cores.rate_in_16_bits / 1e6;
}

}  // namespace

CostModel::CostModel(const DeviceView& view, const Card& card)
    : view_(view), cores_(card.cores), peak_tflops_(peak_of(view, card)) {
  for (std::uint32_t signature = 0; signature < view.signatures.size(); ++signature)
    rules_.try_emplace(view.type_id_of(signature), view.type_of(signature),
                       view.signatures[signature].family);
}

Cost CostModel::cost_of(std::uint32_t signature) const {
  return rules_.at(view_.type_id_of(signature))
      .cost_of(view_.index.work_of(signature), view_.index.cube_of(signature), cores_);
}

std::optional<double> CostModel::peak_for(const Cost& cost) const {
  if (!peak_tflops_ || !cost.flops || cost.peak_factor == 0) return std::nullopt;
  return *peak_tflops_ * cost.peak_factor;
}

std::optional<double> CostModel::possible_flops(const Cost& cost, double duration) const {
  constexpr double clock_tolerance = 1.05;
  const std::optional<double> peak = peak_for(cost);
  return cost.flops && peak && *cost.flops / 1e3 > *peak * clock_tolerance * duration ? std::nullopt
                                                                                      : cost.flops;
}

// The signatures have one type and the same input shapes. Of those that do the same work, the first gets all
// calls.
void CostModel::merge_alike(std::span<const std::uint32_t> signatures, std::vector<Amount>& calls) const {
  std::map<std::tuple<std::string_view, std::optional<double>, std::optional<double>, std::optional<double>>,
           std::uint32_t>
      firsts;
  for (const std::uint32_t signature : signatures) {
    const Cost cost = cost_of(signature);
    const std::optional<double> possible =
        possible_flops(cost, fraction(calls[signature].time, calls[signature].count));
    const auto [first, is_new] =
        firsts.try_emplace({cost.data_type, cost.flops, possible, cost.bytes}, signature);
    if (!is_new) calls[first->second].add(std::exchange(calls[signature], {}));
  }
}

// There may be a million rows, so only their numbers are sorted.
void CostModel::list_efficiency(std::vector<Amount> calls, Structure& structure) const {
  const TaskIndex& index = view_.index;
  std::vector<std::uint32_t> listed;
  for (std::uint32_t signature = 0; signature < calls.size(); ++signature) {
    if (calls[signature].count > 0 && has_shapes(index.work_of(signature))) listed.push_back(signature);
  }
  const auto shape_of = [&](std::uint32_t signature) {
    return std::pair(index.group_of(signature).shapes, index.group_of(signature).type);
  };
  std::ranges::stable_sort(listed, {}, shape_of);
  for (auto first = listed.begin(), last = first; first != listed.end(); first = last) {
    while (last != listed.end() && shape_of(*last) == shape_of(*first)) ++last;
    if (last - first > 1) merge_alike({first, last}, calls);
  }
  std::erase_if(listed, [&](std::uint32_t signature) { return calls[signature].count == 0; });
  std::ranges::sort(listed, {},
                    [&](std::uint32_t signature) { return std::pair(-calls[signature].time, signature); });

  structure.catalog = index.catalog;
  for (const std::uint32_t signature : listed) {
    const TaskWork work = index.work_of(signature);
    const Cost cost = cost_of(signature);
    const auto [count, total] = calls[signature];
    const std::optional<double> flops = possible_flops(cost, fraction(total, count));
    structure.efficiency.push_back(
        {.type = work.type,
         .input_shapes = work.input_shapes,
         .data_type = structure.data_types[structure.data_types.intern(cost.data_type)],
         .family = view_.signatures[signature].family,
         .count = count,
         .total = total,
         .flops = flops,
         .bytes = flops == cost.flops ? cost.bytes : std::nullopt,  // of the same shapes
         .peak_tflops = peak_for(cost)});
  }
}

WorkDone CostModel::work_in(TaskRange tasks) const {
  WorkDone work;
  bool knows_peaks = true;
  double at_peak = 0;
  boost::unordered_flat_map<std::uint32_t, Cost> costs;
  view_.for_each(tasks, [&](const DeviceTask& task, std::int64_t /*at*/) {
    const Cost& cost = find_or_add(costs, task.signature, [&] { return cost_of(task.signature); });
    const Nanos time = task.end - task.start;
    const Family family = view_.family_of(task);
    if (family == Family::matmul || family == Family::attention || family == Family::exchange ||
        family == Family::other)
      work.may_multiply += time;
    if (!cost.flops || !view_.computes(task) || !possible_flops(cost, static_cast<double>(time))) return;
    const std::optional<double> peak = peak_for(cost);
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
