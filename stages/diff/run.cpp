#include "stages/diff/run.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "stages/breakdown/breakdown.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/operands.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

constexpr std::size_t most_compared_shapes = 20'000;

// A profiler keeps counting steps from round to round. So two captures of a rank with the same steps, or
// without steps, may be of different runs or roles.
std::size_t index_of_rank(std::optional<std::int64_t> number, const TimeBreakdown& breakdown, Run& run) {
  auto rank = number ? std::ranges::find(run.ranks, number, &Run::Rank::number) : run.ranks.end();
  const bool is_known = rank != run.ranks.end();
  if (!is_known) rank = run.ranks.insert(rank, {.number = number});
  const bool has_steps = breakdown.has_steps && breakdown.own_iterations().size() > 0;
  StepRange steps{-forever, forever};
  if (has_steps) {
    const auto [first, last] = std::ranges::minmax(breakdown.own_iterations().all(), {}, &Iteration::number);
    steps = {first.number, last.number};
  }
  const auto overlaps = [&](StepRange other) {
    return other.first <= steps.last && steps.first <= other.last;
  };
  if (std::ranges::any_of(rank->rounds, overlaps)) run.repeated_rank = number;
  rank->rounds.push_back(steps);
  run.has_steps = run.has_steps && has_steps;
  return static_cast<std::size_t>(rank - run.ranks.begin());
}

// Returns the sums of the whole capture.
TimeParts add_breakdown_rows(const TimeBreakdown& breakdown, Run::Rank& rank, Run& run) {
  TimeParts whole;
  for (const BreakdownRow& row : breakdown.rows) {
    if (row.device != breakdown.device || category::is_left_out(row.category)) continue;
    TimeParts time{.exchange = row.category == name_of(structure::Family::exchange) ? row.time : 0};
    time.add(row.part, row.time);
    whole.add(time);
    for (const IterationKind kind : std::set{row.kind, whole_run}) {
      run.rows[kind][static_cast<std::size_t>(row.part)][{row.name, std::string(row.category)}].add(
          {0, row.time});
      rank.sums[kind].time.add(time);
    }
    if (time.computing > time.exchange && !row.name.empty())
      add_times({{row.name, row.time}}, rank.kernel_types);
  }
  ++rank.sums[whole_run].iterations;
  for (const IterationSummary& kind : breakdown.kinds) {
    rank.sums[kind.kind].iterations += kind.count;
    rank.iterations += kind.count;
  }
  return whole;
}

void add_stalls_of_rank(const TimeBreakdown& breakdown, Run::Rank& rank, Run& run) {
  for (const Stall stall : breakdown.stalls.all()) {
    if (stall.device != breakdown.device) continue;
    rank.stalls.add({1, stall.duration});
    // A stall with little free time was spent waiting for another rank.
    if (stall.free <= std::max(run.worst_stall.free, stall.duration / 2)) continue;
    run.worst_stall = {stall.free, rank.number,
                       std::string(breakdown.names[stall.source != no_name ? stall.source : stall.call]),
                       std::string(breakdown.names[stall.next_kernel])};
  }
}

// Returns the time of the kernels that belong to no step.
Nanos add_kernel_shapes(const DeviceWork& work, Run::Rank& rank, Run& run) {
  Nanos outside_steps = 0;
  for (const KernelTotals kernel : work.kernels.all()) {
    const Amount& calls = kernel.calls;
    rank.kernels += calls.count - std::llround(static_cast<double>(calls.count) *
                                               fraction(kernel.outside_steps, calls.time));
    if (kernel.communicates) continue;
    outside_steps = saturating_add(outside_steps, kernel.outside_steps);
    const bool has_shapes = kernel.input_shapes.find_first_not_of(';') != std::string::npos;
    const RowKey key{std::string(kernel.type), std::string(has_shapes ? kernel.input_shapes : "")};
    if (run.shapes.size() < most_compared_shapes || run.shapes.contains(key)) run.shapes[key].add(calls);
  }
  return outside_steps;
}

// Ops and modules are known only for a whole capture. Kernels from before the profile began have no launch,
// and belong to no step. Iterations that the capture cuts count by their share of the computing.
void add_kernel_owners(const DeviceWork& work, Nanos computing, Nanos outside_steps, Run& run) {
  if (work.device_time.empty()) return;
  const TimeBreakdown& breakdown = *work.breakdown;
  Nanos in_iterations = 0;
  for (const BreakdownRow& row : breakdown.rows) {
    if (row.device == breakdown.device && row.part == TimePart::computing &&
        row.kind != IterationKind::outside)
      in_iterations = saturating_add(in_iterations, row.time);
  }
  const std::int64_t count = breakdown.kinds.empty() ? 0 : breakdown.kinds.front().count;
  run.owned_iterations += static_cast<double>(count * std::ssize(breakdown.devices)) *
                          std::max(1.0, fraction(computing - outside_steps, in_iterations));
  for (const OwnedTime& time : work.device_time) {
    const Nanos outside = time.pass.empty() ? std::min(outside_steps, time.total) : 0;
    outside_steps -= outside;
    if (time.total > outside) run.owners[{time.op, time.module}].add({time.count, time.total - outside});
  }
}

// The time of matmuls by the elements of their two largest inputs, which are the same on any card.
using MatmulSizes = std::map<std::pair<double, double>, Nanos>;

MatmulSizes matmul_sizes_of(const Run& run) {
  MatmulSizes times;
  for (const auto& [kernel, calls] : run.shapes) {
    if (structure::family_of(kernel.name) != structure::Family::matmul) continue;
    std::vector<double> sizes(2);
    for (const structure::Tensor& tensor : structure::tensors_in(kernel.detail))
      sizes.push_back(tensor.dims.empty() ? 0 : tensor.elements());
    std::ranges::sort(sizes, std::greater<>());
    Nanos& time = times[{sizes[0], sizes[1]}];
    time = saturating_add(time, calls.time);
  }
  return times;
}

}  // namespace

void Run::add(std::optional<std::int64_t> rank_number, const DeviceWork& work, IterationTimes& times) {
  const TimeBreakdown& breakdown = *work.breakdown;
  device_name = work.device_name;
  for (const auto& [name, value] : work.setup) setup[name].insert(value);
  if (!work.level.empty()) setup[std::string(level_setting)].insert(work.level);
  ignores_filter = ignores_filter || work.job.ignores_filter;
  if (breakdown.devices.empty()) return;
  has_other_devices = has_other_devices || breakdown.devices.size() > 1;

  const std::size_t index = index_of_rank(rank_number, breakdown, *this);
  Rank& rank = ranks[index];
  rank.has_timeline = work.has_timeline;
  if (work.structure) rank.layers = work.structure->layers;
  const TimeParts whole = add_breakdown_rows(breakdown, rank, *this);
  add_stalls_of_rank(breakdown, rank, *this);
  add_kernel_owners(work, whole.computing, add_kernel_shapes(work, rank, *this), *this);

  times.add(index, {.time = whole, .kind = whole_run});
  for (const Iteration iteration : breakdown.own_iterations().all()) times.add(index, iteration);
  for (const StepTime& step : work.steps) {
    if (step.host && breakdown.has_steps && breakdown.kinds.size() == 1 &&
        rank.rounds.back().holds(step.step))
      times.add(index, {breakdown.kinds.front().kind, Series::Figure::host}, *step.host);
  }
}

std::set<IterationKind> Run::kinds() const {
  std::set<IterationKind> all;
  for (const auto& [series, spread] : spreads) all.insert(series.kind);
  all.erase(whole_run);
  return all;
}

Spread Run::spread_of(Series series) const {
  const auto found = spreads.find(series);
  return found == spreads.end() ? Spread() : found->second;
}

bool shapes_differ(const Run& before, const Run& after) {
  constexpr MatmulSizes::key_type unknown{};
  const auto has_own_sizes = [&](const MatmulSizes& times, const MatmulSizes& other) {
    Nanos all = 0;
    Nanos own = 0;
    for (const auto& [sizes, time] : times) {
      if (sizes == unknown) continue;
      all = saturating_add(all, time);
      if (!other.contains(sizes)) own = saturating_add(own, time);
    }
    return own > all / 4;
  };
  // Kernels without shapes, such as a GPU's convolutions, may be those that only the other side seems to
  // have.
  const auto is_whole = [&](const MatmulSizes& times) { return !times.empty() && !times.contains(unknown); };
  const MatmulSizes old = matmul_sizes_of(before);
  const MatmulSizes now = matmul_sizes_of(after);
  const bool only_before = has_own_sizes(old, now);
  const bool only_after = has_own_sizes(now, old);
  return (only_before && (only_after || is_whole(now))) || (only_after && is_whole(old));
}

}  // namespace ada
