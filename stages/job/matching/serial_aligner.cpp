#include "stages/job/matching/serial_aligner.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "stages/job/collective_batch.hpp"

namespace ada {
namespace {

constexpr Nanos no_end = -1;

// An op ends on all its members at once, so the intervals between ends agree whatever the clocks. This is the
// upper quartile of the disagreement if own[i] is other[i + offset]. Nothing if too few ops overlap, or if it
// is not below `bound`.
std::optional<Nanos> alignment_error(std::span<const Nanos> own, std::span<const Nanos> other,
                                     std::int64_t offset, Nanos bound, std::vector<Nanos>& errors) {
  constexpr std::size_t fewest = 8;
  constexpr std::size_t most = 64;
  if (offset >= std::ssize(other) || -offset >= std::ssize(own)) return std::nullopt;
  (offset < 0 ? own : other) = (offset < 0 ? own : other).subspan(static_cast<std::size_t>(std::abs(offset)));
  errors.clear();
  std::optional<Nanos> previous;
  for (std::size_t i = 0, beyond = 0; i < std::min(own.size(), other.size()) && errors.size() < most; ++i) {
    if (own[i] == no_end || other[i] == no_end) continue;
    const Nanos skew = own[i] - other[i];
    if (previous && errors.emplace_back(std::abs(skew - *previous)) >= bound && ++beyond > most / 4)
      return std::nullopt;
    previous = skew;
  }
  if (errors.size() < fewest) return std::nullopt;
  const auto quartile = errors.begin() + (std::ssize(errors) * 3 / 4);
  std::ranges::nth_element(errors, quartile);
  return *quartile < bound ? std::optional(*quartile) : std::nullopt;
}

}  // namespace

SerialAligner::FirstOps::FirstOps(std::span<const Op> ops)
    : first_serial(std::ranges::min_element(ops, {}, &Op::serial)->serial) {
  for (const Op& op : ops) {
    if (op.step != ops.front().step && step_starts.size() < CollectiveBatch::leading_steps)
      step_starts.try_emplace(op.step, op.serial);
    const auto index = static_cast<std::size_t>(op.serial - first_serial);
    if (index >= CollectiveBatch::leading_ops) continue;
    ends.resize(std::max(ends.size(), index + 1), no_end);
    ends[index] = std::min(op.end, forever / 4);
  }
}

std::int64_t SerialAligner::shift_for(std::uint64_t counter, std::span<const Op> ops) {
  constexpr std::size_t most_counters = 1024;
  if (ops.empty()) return 0;
  const auto found = references_.find(counter);
  if (found == references_.end()) {
    if (references_.size() < most_counters) references_.try_emplace(counter, ops);
    return 0;
  }
  const FirstOps& other = found->second;
  const FirstOps own(ops);
  std::vector<Nanos> errors;
  const auto error_of = [&](std::int64_t shift, Nanos bound = forever) {
    return alignment_error(own.ends, other.ends, own.first_serial + shift - other.first_serial, bound,
                           errors);
  };

  // Steps are the best evidence, unless an op at a step's edge went to the next step on one rank.
  for (const auto& [step, serial] : own.step_starts) {
    const auto same = other.step_starts.find(step);
    if (same == other.step_starts.end()) continue;
    const std::int64_t shift = same->second - serial;
    return shift == 0 || error_of(0).value_or(forever) < error_of(shift).value_or(0) ? 0 : shift;
  }

  std::int64_t best = 0;
  Nanos bound = error_of(0).value_or(0) / 4;
  for (std::int64_t offset = 1 - std::ssize(own.ends); offset < std::ssize(other.ends) && bound > 0;
       ++offset) {
    const std::int64_t shift = offset + other.first_serial - own.first_serial;
    if (const std::optional<Nanos> error = error_of(shift, bound + 1);
        error && (best == 0 || *error < bound || std::abs(shift) < std::abs(best))) {
      best = shift;
      bound = std::max<Nanos>(*error, 1);
    }
  }
  return best;
}

}  // namespace ada
