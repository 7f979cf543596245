#include "stages/job/kernel_difference.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "stages/model/device_work.hpp"
#include "stages/structure/families.hpp"
#include "stages/structure/operands.hpp"

namespace ada {
namespace {

constexpr std::string_view further_shapes = "(further shapes)";

// Real numbers, as they are scaled.
struct KernelAmount {
  double count = 0;
  double time = 0;
};
struct KernelAmounts {
  KernelAmount usual;
  KernelAmount own;

  [[nodiscard]] bool is_shared() const { return usual.count > 0 && own.count > 0; }
  // What the own calls would take at the usual speed.
  [[nodiscard]] double expected() const { return own.count * usual.time / usual.count; }
};
struct TypeAmounts {
  std::map<std::string_view, KernelAmounts> by_shapes;
  structure::Family family = structure::Family::other;
  bool hides_work = false;
  bool is_usual = false;
  bool is_own = false;

  [[nodiscard]] bool tells_speed(std::string_view shapes) const {
    return !hides_work && shapes != further_shapes && by_shapes.at(shapes).is_shared();
  }
};
using AmountsByType = std::map<std::string_view, TypeAmounts>;

Nanos whole_number(double time) { return std::llround(std::clamp(time, -1e18, 1e18)); }

AmountsByType amounts_of(std::span<const KernelTime> usual, double usual_factor,
                         std::span<const KernelTime> own, double own_factor) {
  AmountsByType types;
  const auto add = [&](std::span<const KernelTime> kernels, double factor, KernelAmount KernelAmounts::* side,
                       bool TypeAmounts::* is_there) {
    for (const auto& [type, shapes, count, total] : kernels) {
      types[type].*is_there = true;
      KernelAmount& amount = types[type].by_shapes[shapes].*side;
      amount.count += static_cast<double>(count) * factor;
      amount.time += static_cast<double>(total) * factor;
    }
  };
  add(usual, usual_factor, &KernelAmounts::usual, &TypeAmounts::is_usual);
  add(own, own_factor, &KernelAmounts::own, &TypeAmounts::is_own);
  for (auto& [name, type] : types) {
    type.family = structure::family_of(name);
    // An attention's lengths, and the tokens that each expert gets, are values in tensors.
    type.hides_work = type.family == structure::Family::attention ||
                      type.family == structure::Family::routing || boost::icontains(name, "grouped") ||
                      boost::icontains(name, "moe");
  }
  return types;
}

// How much slower the kernels are that tell it. It is 1 if they are too little of the time to go by.
double slowdown_of(const AmountsByType& types, bool of_matmuls) {
  constexpr double least_share = 0.02;
  double all = 0;
  double taken = 0;
  double expected = 0;
  for (const auto& [name, type] : types) {
    for (const auto& [shapes, amounts] : type.by_shapes) {
      all += amounts.own.time;
      if (!type.tells_speed(shapes) || (of_matmuls && type.family != structure::Family::matmul)) continue;
      taken += amounts.own.time;
      expected += amounts.expected();
    }
  }
  return expected > 0 && taken >= all * least_share ? std::max(1.0, taken / expected) : 1;
}

double all_elements_in(std::string_view shapes) {
  double sum = 0;
  for (const structure::Tensor& tensor : structure::tensors_in(shapes))
    sum += tensor.dims.empty() ? 0 : tensor.elements();
  return sum;
}

// The difference by its causes, as in KernelDifference.
struct DifferenceSums {
  double slower = 0;
  double more_calls = 0;
  double other_shapes = 0;
  double more_data = 0;
  double other_kernels = 0;
  double with_shapes = 0;  // the own time that has them, less that which has none
  double more_elements = 0;

  // A slow card slows all kernels, so `slowdown` is taken out of those that do not tell their speed.
  void add(const TypeAmounts& type, double slowdown) {
    for (const auto& [shapes, amounts] : type.by_shapes) {
      const auto& [usual, own] = amounts;
      const double at_usual_speed = type.tells_speed(shapes) ? amounts.expected() : own.time / slowdown;
      slower += own.time - at_usual_speed;
      with_shapes += shapes.empty() ? -own.time : own.time;
      if (!type.is_usual || !type.is_own) {
        other_kernels += at_usual_speed - usual.time;
        continue;
      }
      more_elements += (own.count - usual.count) * all_elements_in(shapes);
      if (amounts.is_shared() && shapes != further_shapes) {
        more_calls += amounts.expected() - usual.time;
        more_data += at_usual_speed - amounts.expected();
      } else {
        other_shapes += at_usual_speed - usual.time;
      }
    }
  }
};

void split_difference(const AmountsByType& types, KernelDifference& difference) {
  difference.slowdown = slowdown_of(types, false);
  const double of_matmuls = std::max(difference.slowdown, slowdown_of(types, true));
  DifferenceSums sums;
  double most_data = 0;
  for (const auto& [name, type] : types) {
    const bool uses_cube =
        type.family == structure::Family::matmul || type.family == structure::Family::attention;
    const double data_before = sums.more_data;
    sums.add(type, uses_cube ? of_matmuls : difference.slowdown);
    if (sums.more_data - data_before <= most_data) continue;
    most_data = sums.more_data - data_before;
    difference.data_type = name;
  }
  difference.slower = whole_number(sums.slower);
  difference.more_calls = whole_number(sums.more_calls);
  difference.other_shapes = whole_number(sums.other_shapes);
  difference.more_data = whole_number(sums.more_data);
  difference.other_kernels = whole_number(sums.other_kernels);
  difference.has_shapes = sums.with_shapes > 0;
  difference.are_shapes_larger = sums.more_elements > 0;
}

// One that marks the kernels which the usual rank lacks, as a vocabulary's size marks the last stage's.
std::optional<KernelDifference::Dimension> telling_dimension(const AmountsByType& types, Nanos whole) {
  constexpr std::int64_t least_size = 64;
  constexpr std::int64_t tile = 16;
  std::map<std::int64_t, std::pair<double, double>> times;  // usual and own
  for (const auto& [name, type] : types) {
    for (const auto& [shapes, amounts] : type.by_shapes) {
      std::set<std::int64_t> sizes;
      for (const structure::Tensor& tensor : structure::tensors_in(shapes)) {
        sizes.insert(tensor.dims.begin(), tensor.dims.end());
        // A matrix may be stored in square tiles, as columns and rows of them.
        const auto tiles = std::span(tensor.dims).last(std::min<std::size_t>(4, tensor.dims.size()));
        if (tiles.size() == 4 && tiles[2] == tile && tiles[3] == tile)
          sizes.insert({tiles[0] * tile, tiles[1] * tile});
      }
      for (const std::int64_t size : sizes) {
        times[size].first += amounts.usual.time;
        times[size].second += amounts.own.time;
      }
    }
  }
  KernelDifference::Dimension best;
  for (const auto& [size, time] : times) {
    const Nanos excess = whole_number(time.second - time.first);
    if (size >= least_size && time.first < time.second / 4 && excess >= best.excess) best = {size, excess};
  }
  return whole > 0 && best.excess >= whole / 2 ? std::optional(best) : std::nullopt;
}

}  // namespace

std::vector<KernelTime> own_kernels_of(const DeviceWork& work) {
  constexpr std::size_t most_shapes = 4096;
  std::vector<KernelTime> kernels;
  std::map<std::string_view, bool> are_exchanges;
  std::map<std::string_view, Durations> rest;
  for (const KernelTotals& totals : work.kernels) {
    if (totals.communicates || totals.durations.count == 0) continue;
    const auto [type, is_new] = are_exchanges.try_emplace(totals.type);
    if (is_new) type->second = structure::family_of(totals.type) == structure::Family::exchange;
    if (type->second) continue;
    if (kernels.size() < most_shapes) {
      const bool has_shapes = totals.input_shapes.find_first_of("0123456789") != std::string::npos;
      kernels.push_back({totals.type, has_shapes ? totals.input_shapes : "", totals.durations.count,
                         totals.durations.total});
    } else {
      rest[totals.type].merge(totals.durations);
    }
  }
  for (const auto& [type, durations] : rest)
    kernels.push_back({std::string(type), std::string(further_shapes), durations.count, durations.total});
  return kernels;
}

KernelDifference compare_kernels(std::span<const KernelTime> usual, double usual_factor,
                                 std::span<const KernelTime> own, double own_factor) {
  constexpr std::size_t most_changes = 1000;
  const AmountsByType types = amounts_of(usual, usual_factor, own, own_factor);
  KernelDifference difference;
  split_difference(types, difference);
  difference.dimension = telling_dimension(types, difference.total());
  const auto side = [](const KernelAmount& amount) {
    return Amount{whole_number(amount.count), whole_number(amount.time)};
  };
  for (const auto& [name, type] : types) {
    for (const auto& [shapes, amounts] : type.by_shapes) {
      if (amounts.own.time > amounts.usual.time)
        difference.changes.push_back(
            {std::string(name), std::string(shapes), side(amounts.usual), side(amounts.own)});
    }
  }
  std::ranges::stable_sort(difference.changes, std::greater<>(), &Change::delta);
  difference.changes.resize(std::min(difference.changes.size(), most_changes));
  return difference;
}

}  // namespace ada
