#include "stages/breakdown/stalls.hpp"

#include <algorithm>
#include <array>

#include "core/time/median.hpp"

namespace ada::booking {
namespace {

// With fewer iterations, no wait can be called usual.
constexpr std::uint64_t fewest_iterations = 3;
constexpr Nanos times_the_usual_wait = 5;
// Without a usual wait, one gap must fill this part of the window, and be this many times any other gap.
constexpr Nanos part_of_the_window = 3;
constexpr Nanos times_any_other_gap = 3;

using StallTest = std::function<bool(const Wait&)>;

Nanos length_of(const Wait& wait) { return wait.end - wait.start; }

Nanos median_over(const SpillArray<Iteration>& iterations, Nanos Iteration::* time, const Budget& budget) {
  SpillArray<Nanos> times(budget, Budget::Cache::links);
  for (const Iteration iteration : iterations.all()) times.push_back(iteration.*time);
  return median_of(times);
}

// A stall must also be long beside its own iteration's work, so that a long prefill's collectives are none.
StallTest test_by_usual_wait(const SpillArray<Iteration>& iterations, Nanos median, const Budget& budget) {
  return [&iterations, median,
          usual = median_over(iterations, &Iteration::longest_wait, budget)](const Wait& wait) {
    const TimeParts own = iterations[wait.iteration].time;
    return length_of(wait) / times_the_usual_wait >= usual &&
           length_of(wait) - usual >= (std::max(median, own.computing - own.exchange) + 1) / 2;
  };
}

StallTest test_by_window(const DeviceSums& device) {
  std::array<Nanos, 2> longest{};
  for (const Wait wait : device.waits.all()) {
    const Nanos length = length_of(wait);
    if (length > longest[1]) longest = {std::max(length, longest[0]), std::min(length, longest[0])};
  }
  return [other = longest[1], window = device.window.to - device.window.from](const Wait& wait) {
    return length_of(wait) > (window - 1) / part_of_the_window &&
           length_of(wait) / times_any_other_gap >= other;
  };
}

bool ends_at_a_prefill(const Wait& wait, const SpillArray<Iteration>& iterations) {
  for (std::uint64_t i = wait.iteration; i < iterations.size() && iterations[i].start <= wait.end; ++i) {
    if (iterations[i].start == wait.end) return iterations[i].kind == IterationKind::prefill;
  }
  return false;
}

void leave_out(WaitPiece piece, LeftOut reason, Sums& sums, SpillArray<Iteration>& iterations) {
  Sum& usual = sums[piece.key];
  usual.time -= piece.time;
  if (part_of(piece.key.slot) == TimePart::free) --usual.count;
  piece.key.left_out = reason;
  sums[piece.key].time += piece.time;
  if (piece.key.kind == IterationKind::outside) return;
  Iteration iteration = iterations[piece.iteration];
  iteration.left_out.add(part_of(piece.key.slot), piece.time);
  if (piece.key.slot == Slot::exchange) iteration.left_out.exchange += piece.time;
  if (reason == LeftOut::stall) iteration.stall += piece.time;
  iterations.set(piece.iteration, iteration);
}

}  // namespace

WaitSearch search_for_stalls(const SpillArray<Iteration>& iterations, const Budget& budget) {
  if (iterations.size() < fewest_iterations) return {.only_longest_gaps = true};
  const Nanos median = median_over(iterations, &Iteration::duration, budget);
  return {.shortest = median / 2, .median_iteration = median};
}

void take_out_stalls(DeviceSums& device, SpillArray<Iteration>& iterations, WaitSearch search,
                     const Budget& budget, const std::function<void(const Wait&, LeftOut)>& take) {
  if (device.waits.size() == 0) return;
  const StallTest is_stall = search.only_longest_gaps
                                 ? test_by_window(device)
                                 : test_by_usual_wait(iterations, search.median_iteration, budget);
  for (std::uint64_t i = 0, piece = 0; i < device.waits.size(); piece += device.waits[i++].pieces) {
    const Wait wait = device.waits[i];
    if (!is_stall(wait)) continue;
    const LeftOut reason = ends_at_a_prefill(wait, iterations) ? LeftOut::between_requests : LeftOut::stall;
    for (std::uint64_t own = piece; own < piece + wait.pieces; ++own)
      leave_out(device.pieces[own], reason, device.sums, iterations);
    take(wait, reason);
  }
}

}  // namespace ada::booking
