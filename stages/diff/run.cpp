#include "stages/diff/run.hpp"

#include <algorithm>
#include <functional>

#include "core/model/catalog.hpp"
#include "stages/compare/op_changes.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/operands.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

Nanos sum_of_times(const NamedTimes& times) {
  Nanos sum = 0;
  for (const auto& [name, time] : times) sum = saturating_add(sum, time);
  return sum;
}

// Kernels from before the profile began have no launch, and belong to no step.
NamedTimes times_by_owner(const DeviceWork& work, Nanos outside_steps) {
  if (std::ranges::all_of(work.device_time,
                          [](const OwnedTime& time) { return time.op.empty() && time.module.empty(); }))
    return {};
  NamedTimes times;
  for (const OwnedTime& time : work.device_time) {
    const Nanos outside = time.pass.empty() ? std::min(outside_steps, time.total) : 0;
    outside_steps -= outside;
    if (time.total > outside)
      times[time.op + Breakdown::module_separator + time.module] += time.total - outside;
  }
  return times;
}

// The gaps between kernels from before the profile are not of its steps either.
NamedTimes free_time_in_steps(const DeviceWork& work, const RankWork& kept, bool has_earlier_kernels) {
  if (!has_earlier_kernels || work.free_time_by_step.size() < kept.steps.size()) return kept.free_time;
  NamedTimes times;
  for (const auto& [step, free_time] : work.free_time_by_step) {
    if (step != no_step) add_times(by_place_and_cause(free_time), times);
  }
  return times;
}

void add_matmul_size(const KernelTotals& kernel, Run& run) {
  std::vector<double> sizes;
  for (const structure::Tensor& tensor : structure::tensors_in(kernel.input_shapes))
    sizes.push_back(tensor.dims.empty() ? 0 : tensor.elements());
  std::ranges::sort(sizes, std::greater<>());
  sizes.resize(std::max<std::size_t>(sizes.size(), 2));
  Nanos& time = run.matmul_sizes[{sizes[0], sizes[1]}];
  time = saturating_add(time, kernel.durations.total - kernel.outside_steps);
}

// Returns the time by op and module.
NamedTimes add_steps_to_run(const DeviceWork& work, const OpTable& ops, const RankWork& kept, Run::Rank& rank,
                            Run& run) {
  NamedTimes computing = times_in(Phase::compute, ops);
  NamedTimes communication = times_in(Phase::communication, ops);
  NamedTimes families;
  Nanos outside_steps = 0;
  std::map<std::string_view, structure::Family> known;
  for (const KernelTotals& kernel : work.kernels) {
    const std::string name = spoken_name(kernel.type);
    NamedTimes& by_type = kernel.communicates ? communication : computing;
    if (const auto found = by_type.find(name); found != by_type.end())
      found->second -= std::min(found->second, kernel.outside_steps);
    const Nanos time = kernel.durations.total - kernel.outside_steps;
    rank.kernels += scaled(kernel.durations.count,
                           kernel.outside_steps == 0 ? 1 : fraction(time, kernel.durations.total));
    if (kernel.communicates) continue;
    const auto [family, is_new] = known.try_emplace(kernel.type);
    if (is_new) family->second = structure::family_of(kernel.type);
    outside_steps += kernel.outside_steps;
    families[std::string(name_of(family->second))] += time;
    if (family->second != structure::Family::exchange) rank.computing[name] += time;
    if (family->second == structure::Family::matmul) add_matmul_size(kernel, run);
  }
  if (!communication.empty())
    families[std::string(name_of(structure::Family::communication))] += sum_of_times(communication);

  NamedTimes owners = times_by_owner(work, outside_steps);
  const std::int64_t steps = std::ssize(kept.steps);
  // A rank that lacks kernels or a timeline must not lower the means.
  if (!ops.entries().empty()) {
    run.of_steps.computing.add(computing, steps);
    run.of_steps.communication.add(communication, steps);
    run.of_steps.families.add(families, steps);
  }
  if (!kept.free_time.empty())
    run.of_steps.free.add(free_time_in_steps(work, kept, outside_steps > 0), steps);
  if (!owners.empty()) run.of_steps.owners.add(owners, steps);
  return owners;
}

void add_iterations_to_run(const structure::Structure& model, NamedTimes owners, Run::Rank& rank, Run& run) {
  for (std::uint64_t i = 0; i < model.iterations.size(); ++i) {
    const structure::Iteration one = model.iterations[i];
    std::vector<RankStep>& alike = rank.iterations[std::string(name_of(one.kind))];
    alike.push_back(
        {{one.duration, one.computing, one.communication, one.free}, std::to_string(alike.size())});
  }
  for (const structure::KindSummary& kind : model.kinds) {
    NamedTimes computing;
    NamedTimes communication;
    NamedTimes families;
    for (const structure::TypeTime& type : kind.by_type) {
      (type.family == structure::Family::communication ? communication : computing)[spoken_name(type.type)] +=
          type.total;
      families[std::string(name_of(type.family))] += type.total;
    }
    Breakdown& sums = run.of_iterations[std::string(name_of(kind.kind))];
    sums.computing.add(computing, 1);
    sums.communication.add(communication, 1);
    sums.families.add(families, 1);
    if (!kind.free_time.empty()) sums.free.add(by_place_and_cause(kind.free_time), 1);
    // Ops and modules are known only for the whole capture, which stands for an iteration if all are alike.
    if (model.kinds.size() > 1 || owners.empty()) continue;
    const double share = fraction(sum_of_times(computing), sum_of_times(owners));
    for (auto& [name, time] : owners) time = scaled(time, share);
    sums.owners.add(owners, 1);
  }
}

}  // namespace

void SummedTimes::add(const NamedTimes& more, std::int64_t more_steps) {
  add_times(more, times);
  steps += more_steps;
}

void Run::add(std::optional<std::int64_t> rank, const DeviceWork& work, const OpTable& own_ops) {
  device_name = work.device_name;
  if (!work.level.empty()) levels.insert(work.level);
  RankWork kept = rank_work_of(work);
  if (kept.steps.empty()) return;
  Rank added{.number = rank, .has_timeline = work.has_timeline};
  NamedTimes owners = add_steps_to_run(work, own_ops, kept, added, *this);
  if (work.structure) add_iterations_to_run(*work.structure, std::move(owners), added, *this);
  added.steps = std::move(kept.steps);
  ranks.push_back(std::move(added));
}

bool shapes_differ(const Run& before, const Run& after) {
  const decltype(Run::matmul_sizes)::key_type unknown{};
  const auto has_own_sizes = [&](const Run& run, const Run& other) {
    Nanos all = 0;
    Nanos own = 0;
    for (const auto& [sizes, time] : run.matmul_sizes) {
      if (sizes == unknown) continue;
      all = saturating_add(all, time);
      if (!other.matmul_sizes.contains(sizes)) own = saturating_add(own, time);
    }
    return own > all / 4;
  };
  // A side's kernels without shapes, such as a GPU's convolutions, may be those that only the other seems to
  // have.
  const auto is_whole = [&](const Run& run) {
    return !run.matmul_sizes.empty() && !run.matmul_sizes.contains(unknown);
  };
  const bool only_before = has_own_sizes(before, after);
  const bool only_after = has_own_sizes(after, before);
  return (only_before && (only_after || is_whole(after))) || (only_after && is_whole(before));
}

}  // namespace ada
