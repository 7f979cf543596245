#include "stages/structure/finder/layout.hpp"

#include <algorithm>
#include <utility>

#include "stages/structure/order/cuts.hpp"

namespace ada::structure {
namespace {

bool is_whole(const IterationStart& start) { return start.extent == Extent::whole; }

bool has_whole(const IterationStarts& starts) { return std::ranges::any_of(starts.all(), is_whole); }

Cuts cuts_of(const IterationStarts& starts, const Sequence& sequence) {
  Cuts cuts(sequence.budget);
  for (const IterationStart start : starts.all()) {
    if (start.extent != Extent::none)
      cuts.push_back({sequence.position_of(start.task), start.task, is_whole(start)});
  }
  return cuts;
}

IterationStarts starts_of(const Cuts& cuts, const Sequence& sequence) {
  IterationStarts starts(sequence.budget);
  for (const auto [at, task, whole] : cuts.all()) {
    if (at < sequence.size()) starts.push_back({task, whole ? Extent::whole : Extent::partial});
  }
  return starts;
}

// The profiler may start or stop within an iteration that has its mark all the same. Such a one lacks layers,
// or has fewer matmuls than all the others, which agree.
void find_cut_edges(Layout& layout) {
  IterationStarts& starts = layout.starts;
  const std::int64_t last = starts.size() - 1;
  const auto range = [&](std::int64_t i) {
    return KernelRange{layout.sequence.position_of(starts[i].task),
                       i == last ? layout.sequence.size() : layout.sequence.position_of(starts[i + 1].task)};
  };
  const auto matmuls = [&](std::int64_t i) { return layout.sequence.count_in(range(i), is_matmul); };
  const auto attentions = [&](std::int64_t i) {
    return layout.attentions.index_at(range(i).to) - layout.attentions.index_at(range(i).from);
  };
  // With fewer than three, the one at the other edge is all that there is to compare with.
  const auto is_short = [&](std::int64_t edge, const auto& count) {
    const std::int64_t usual = count(last > 1 ? 1 : last - edge);
    for (std::int64_t i = 2; i < last; ++i) {
      if (count(i) != usual) return false;
    }
    return count(edge) < usual;
  };
  const bool varies = layout.passes && !layout.sequence.has(training_roles);
  for (const std::int64_t edge : {std::int64_t{0}, last}) {
    const bool lacks_layers = layout.passes && attentions(edge) < layout.passes->length;
    if (is_whole(starts[edge]) &&
        (lacks_layers || (layout.basis != Basis::marks && !varies && is_short(edge, matmuls))))
      starts.set(edge, {starts[edge].task, Extent::partial});
  }
}

std::pair<Basis, IterationStarts> best_evidence(const DeviceView& view, const HostRanges& ranges,
                                                const std::optional<NamePattern>& pattern,
                                                const Budget& budget) {
  if (pattern) return {Basis::option, starts_at_pattern(view, ranges, *pattern, budget)};
  if (IterationStarts steps = starts_at_steps(view, budget); !steps.empty())
    return {Basis::marks, std::move(steps)};
  if (IterationStarts old = starts_at_device_marks(view, ranges, budget); !old.empty())
    return {Basis::marks, std::move(old)};
  if (IterationStarts known = starts_at_ranges(view, ranges, budget); has_whole(known))
    return {Basis::ranges, std::move(known)};
  return {Basis::repetition, IterationStarts(budget)};
}

}  // namespace

Layout layout_of(const DeviceView& view, const HostRanges& ranges, const std::optional<NamePattern>& pattern,
                 const Budget& budget) {
  auto [basis, marked] = best_evidence(view, ranges, pattern, budget);
  Sequence sequence = view.sequence(budget);
  Layout layout{find_passes(sequence, cuts_of(marked, sequence)), std::move(sequence), basis,
                std::move(marked)};
  if (basis == Basis::repetition) {
    layout.starts = starts_of(cuts_by_repetition(layout.sequence, layout), layout.sequence);
  } else if (!layout.starts.empty()) {
    find_cut_edges(layout);
  }
  if (!has_whole(layout.starts)) {
    layout.basis = Basis::none;
    layout.starts = IterationStarts(budget);
  }
  return layout;
}

}  // namespace ada::structure
