#include <algorithm>
#include <vector>

#include "stages/structure/order/cuts.hpp"

namespace ada::structure {
namespace {

// The shortest period of the first kernels, by Knuth, Morris and Pratt's table of borders.
std::int64_t first_period(const Sequence& sequence) {
  constexpr std::int64_t most_compared = 1 << 16;
  std::vector<std::uint32_t> symbols;
  for (Position at = 0; at < std::min(sequence.size(), most_compared); ++at)
    symbols.push_back(sequence[at].symbol);
  std::vector<std::uint32_t> borders(symbols.size());
  std::uint32_t border = 0;
  for (std::size_t i = 1; i < symbols.size(); ++i) {
    while (border > 0 && symbols[i] != symbols[border]) border = borders[border - 1];
    if (symbols[i] == symbols[border]) ++border;
    borders[i] = border;
  }
  return std::ssize(symbols) - border;
}

// Whether long pauses come at every few periods, which are then the layers of something longer.
bool pauses_group_periods(const Sequence& sequence, Position start, std::int64_t period) {
  constexpr double long_pause_factor = 1.5;  // of the mean
  double sum = 0;
  for (Position at = start; at < sequence.size(); at += period) sum += static_cast<double>(sequence[at].idle);
  const double long_pause = long_pause_factor * sum * fraction(period, sequence.size() - start);
  std::int64_t spacing = 0;
  Position last = -1;
  for (Position at = start; at < sequence.size(); at += period) {
    if (static_cast<double>(sequence[at].idle) <= long_pause) continue;
    if (last >= 0 && spacing != 0 && at - last != spacing) return false;
    if (last >= 0) spacing = at - last;
    last = at;
  }
  return spacing > period;
}

}  // namespace

Cuts cuts_at_periods(const Sequence& sequence, const Attentions& attentions) {
  // A few kernels may repeat by chance, or be one layer.
  constexpr std::int64_t shortest = 4;
  constexpr std::int64_t long_enough_for_two = 32;
  Cuts cuts(sequence.budget);
  const std::int64_t period = first_period(sequence);
  if (period < shortest || sequence.size() < period * (period < long_enough_for_two ? 3 : 2)) return cuts;
  // What repeats in a transformer may be a few layers, a micro-batch or several passes.
  const bool is_one_pass = attentions.index_at(period) > longest_layer_cycle &&
                           !sequence.has(training_roles) &&
                           sequence.count_in({0, period}, is_any(set_of(KernelRole::sampling))) == 1;
  if (attentions.size() >= 2 && !is_one_pass) return cuts;

  std::vector<std::uint32_t> symbols;
  std::vector<Nanos> pauses(static_cast<std::size_t>(period));
  for (Position at = 0; at < sequence.size(); ++at) {
    const Kernel kernel = sequence[at];
    const auto phase = static_cast<std::size_t>(at % period);
    if (at < period) symbols.push_back(kernel.symbol);
    if (kernel.symbol != symbols[phase]) return cuts;
    pauses[phase] = saturating_add(pauses[phase], kernel.idle);
  }
  const Position start =
      sequence.size() % period == 0 ? 0 : std::ranges::max_element(pauses) - pauses.begin();
  if (pauses_group_periods(sequence, start, period)) return cuts;
  if (start > 0) cuts.push_back(cut_at(sequence, 0));
  for (Position at = start; at < sequence.size(); at += period)
    cuts.push_back(cut_at(sequence, at, at + period <= sequence.size()));
  return cuts;
}

}  // namespace ada::structure
