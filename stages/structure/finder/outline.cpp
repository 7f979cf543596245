#include "stages/structure/finder/outline.hpp"

#include <algorithm>
#include <utility>

#include "stages/structure/order/repetition.hpp"

namespace ada::structure {
namespace {

bool is_whole(const Opening& opening) { return opening.extent == Opening::Extent::whole; }

bool has_whole(const Openings& openings) {
  for (std::int64_t i = 0; i < openings.size(); ++i) {
    if (is_whole(openings[i])) return true;
  }
  return false;
}

Cuts cuts_of(const Openings& openings, const Sequence& sequence) {
  Cuts cuts(sequence.budget);
  for (std::int64_t i = 0; i < openings.size(); ++i) {
    if (openings[i].extent != Opening::Extent::none)
      cuts.push_back({sequence.position_of(openings[i].task), is_whole(openings[i])});
  }
  return cuts;
}

Openings openings_of(const Cuts& cuts, const Sequence& sequence) {
  Openings openings(sequence.budget);
  for (std::int64_t i = 0; i < cuts.size(); ++i) {
    const auto [at, whole] = cuts[i];
    if (at < sequence.size())
      openings.push_back(
          {at == 0 ? 0 : sequence[at].task, whole ? Opening::Extent::whole : Opening::Extent::partial});
  }
  return openings;
}

// The profiler may start or stop within an iteration that has its mark all the same. Such a one lacks layers,
// or has fewer matmuls than all the others, which agree.
void find_cut_edges(Outline& outline) {
  Openings& openings = outline.openings;
  const std::int64_t last = openings.size() - 1;
  const auto stretch = [&](std::int64_t i) {
    return Stretch{outline.sequence.position_of(openings[i].task),
                   i == last ? outline.sequence.size() : outline.sequence.position_of(openings[i + 1].task)};
  };
  const auto matmuls = [&](std::int64_t i) { return outline.sequence.count_in(stretch(i), is_matmul); };
  const auto attentions = [&](std::int64_t i) {
    return outline.attentions.index_at(stretch(i).to) - outline.attentions.index_at(stretch(i).from);
  };
  // With fewer than three, the one at the other edge is all that there is to compare with.
  const auto is_short = [&](std::int64_t edge, const auto& count) {
    const std::int64_t usual = count(last > 1 ? 1 : last - edge);
    for (std::int64_t i = 2; i < last; ++i) {
      if (count(i) != usual) return false;
    }
    return count(edge) < usual;
  };
  const bool varies = outline.passes && !outline.sequence.has(of_training);
  for (const std::int64_t edge : {std::int64_t{0}, last}) {
    const bool lacks_layers = outline.passes && attentions(edge) < outline.passes->lengths.layers;
    if (is_whole(openings[edge]) &&
        (lacks_layers || (outline.basis != Basis::marks && !varies && is_short(edge, matmuls))))
      openings.set(edge, {openings[edge].task, Opening::Extent::partial});
  }
}

Outline outline_with(Sequence sequence, Basis basis, Openings marked) {
  Attentions attentions(sequence, {0, sequence.size()}, Attentions::Of::forward);
  std::optional<Passes> passes = find_passes(sequence, attentions, cuts_of(marked, sequence));
  Outline outline{std::move(sequence), std::move(attentions), std::move(passes), basis, std::move(marked)};
  if (basis == Basis::repetition) {
    outline.openings = openings_of(cuts_by_repetition(outline.sequence, outline.attentions, outline.passes),
                                   outline.sequence);
  } else if (!outline.openings.empty()) {
    find_cut_edges(outline);
  }
  if (!has_whole(outline.openings)) {
    outline.basis = Basis::none;
    outline.openings = Openings(outline.sequence.budget);
  }
  return outline;
}

std::pair<Basis, Openings> best_evidence(const DeviceView& view, const HostRanges& ranges,
                                         const std::optional<NamePattern>& pattern, const Budget& budget) {
  if (pattern) return {Basis::option, openings_at_pattern(view, ranges, *pattern, budget)};
  if (Openings steps = openings_at_steps(view, budget); !steps.empty())
    return {Basis::marks, std::move(steps)};
  if (Openings old = openings_at_device_marks(view, ranges, budget); !old.empty())
    return {Basis::marks, std::move(old)};
  if (Openings known = openings_at_ranges(view, ranges, budget); has_whole(known))
    return {Basis::ranges, std::move(known)};
  return {Basis::repetition, Openings(budget)};
}

}  // namespace

Outline outline_of(const DeviceView& view, const HostRanges& ranges,
                   const std::optional<NamePattern>& pattern, const Budget& budget) {
  auto [basis, marked] = best_evidence(view, ranges, pattern, budget);
  Outline outline = outline_with(view.sequence(budget, false), basis, std::move(marked));
  if (basis != Basis::repetition || outline.basis != Basis::none || outline.passes ||
      !view.has_side_streams())
    return outline;
  return outline_with(view.sequence(budget, true), basis, Openings(budget));
}

}  // namespace ada::structure
