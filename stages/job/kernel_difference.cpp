#include "stages/job/kernel_difference.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "stages/job/rank_work.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/families.hpp"
#include "stages/structure/operands.hpp"

namespace ada {
namespace {

using structure::Family;

constexpr std::string_view further_shapes = "(further shapes)";
// Keeps the sums over all rows in range, whatever the stored state holds.
constexpr Nanos longest_kernel_total = Nanos{1} << 46;

struct JoinedKernel : Change {
  Family family = Family::other;
  bool is_type_shared = false;
  // If both ranks run this shape: what the later rank's calls would take at the usual speed.
  std::optional<Nanos> expected;
  bool hides_work = false;

  [[nodiscard]] bool shows_speed() const { return expected && !hides_work; }
};

bool has_kernel_type(const Amounts& rows, const std::string& type) {
  const auto found = rows.lower_bound({type, ""});
  return found != rows.end() && found->first.name == type;
}

std::vector<JoinedKernel> join_kernels(const Amounts& usual, double usual_factor, const Amounts& own,
                                       double own_factor) {
  const auto scale = [](const Amount& amount, double factor) {
    return Amount{scaled(amount.count, factor), std::min(scaled(amount.time, factor), longest_kernel_total)};
  };
  std::vector<JoinedKernel> kernels;
  for (const auto& [type, shapes, before, after] : join(usual, own)) {
    JoinedKernel kernel{{type, shapes, scale(before, usual_factor), scale(after, own_factor)},
                        structure::family_of(type),
                        has_kernel_type(usual, type) && has_kernel_type(own, type)};
    if (before.count > 0 && after.count > 0 && shapes != further_shapes)
      kernel.expected = scale(before, fraction(after.count, before.count) * own_factor).time;
    // An attention's lengths, and the tokens that each expert gets, are values in tensors.
    kernel.hides_work = kernel.family == Family::attention || kernel.family == Family::routing ||
                        boost::icontains(type, "grouped") || boost::icontains(type, "moe");
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

// How much slower the chosen kernels are. Nothing if they are too little of the time to go by.
template <class Predicate>
std::optional<double> slowdown_of(std::span<const JoinedKernel> kernels, Predicate is_chosen) {
  constexpr double least_share = 0.02;
  Nanos all = 0;
  Nanos taken = 0;
  Nanos expected = 0;
  for (const JoinedKernel& kernel : kernels) {
    all += kernel.after.time;
    if (!kernel.shows_speed() || !is_chosen(kernel.family)) continue;
    taken += kernel.after.time;
    expected += kernel.expected.value_or(0);
  }
  if (expected == 0 || fraction(taken, all) < least_share) return std::nullopt;
  return std::max(1.0, fraction(taken, expected));
}

double all_elements_in(std::string_view shapes) {
  double sum = 0;
  for (const structure::Tensor& tensor : structure::tensors_in(shapes))
    sum += tensor.dims.empty() ? 0 : tensor.elements();
  return sum;
}

// A slow card slows all kernels, so its slowdown is taken out of those that do not show their speed.
void split_difference(std::span<const JoinedKernel> kernels, KernelDifference& difference) {
  difference.slowdown = slowdown_of(kernels, [](Family) { return true; }).value_or(1);
  const double cube_slowdown =
      std::max(difference.slowdown,
               slowdown_of(kernels, [](Family one) { return one == Family::matmul; }).value_or(1));
  Nanos with_shapes = 0;  // less the time without
  double more_elements = 0;
  NamedTimes more_data;
  for (const JoinedKernel& kernel : kernels) {
    const bool uses_cube = kernel.family == Family::matmul || kernel.family == Family::attention;
    const Nanos expected = kernel.expected.value_or(kernel.before.time);
    const Nanos at_usual_speed =
        kernel.shows_speed()
            ? expected
            : scaled(kernel.after.time, 1 / (uses_cube ? cube_slowdown : difference.slowdown));
    difference.slower += kernel.after.time - at_usual_speed;
    difference.more_calls += expected - kernel.before.time;
    with_shapes += kernel.detail.empty() ? -kernel.after.time : kernel.after.time;
    if (!kernel.is_type_shared) {
      difference.other_kernels += at_usual_speed - expected;
      continue;
    }
    (kernel.expected ? more_data[kernel.name] : difference.other_shapes) += at_usual_speed - expected;
    more_elements +=
        static_cast<double>(kernel.after.count - kernel.before.count) * all_elements_in(kernel.detail);
  }
  for (Nanos most = 0; const auto& [type, time] : more_data) {
    difference.more_data += time;
    if (time > most) std::tie(difference.data_type, most) = std::pair(type, time);
  }
  difference.has_shapes = with_shapes > 0;
  difference.are_shapes_larger = more_elements > 0;
}

}  // namespace

Amounts own_kernels_of(const DeviceWork& work) {
  constexpr std::size_t most_shapes = 4096;
  Amounts kernels;

  for (const KernelTotals totals : work.kernels.all()) {
    if (totals.communicates || totals.calls.count == 0 ||
        structure::family_of(totals.type) == Family::exchange)
      continue;
    std::string shapes(
        totals.input_shapes.find_first_of("0123456789") == std::string::npos ? "" : totals.input_shapes);
    if (kernels.size() >= most_shapes) shapes = further_shapes;
    kernels[{std::string(totals.type), shapes}].add(totals.calls);
  }
  return kernels;
}

KernelDifference compare_kernels(const Amounts& usual, double usual_factor, const Amounts& own,
                                 double own_factor) {
  constexpr std::size_t most_changes = 1000;
  std::vector<JoinedKernel> kernels = join_kernels(usual, usual_factor, own, own_factor);
  // The time of an unknown kernel may follow its data too. So the known ones alone show the card's speed.
  if (slowdown_of(kernels, [](Family one) { return one != Family::other; })) {
    for (JoinedKernel& kernel : kernels) {
      if (kernel.family == Family::other && !kernel.detail.empty()) kernel.hides_work = true;
    }
  }
  KernelDifference difference;
  split_difference(kernels, difference);
  std::ranges::stable_sort(kernels, std::greater<>(), &Change::delta);
  for (const Change& change : kernels) {
    if (change.delta() > 0 && difference.changes.size() < most_changes) difference.changes.push_back(change);
  }
  return difference;
}

}  // namespace ada
