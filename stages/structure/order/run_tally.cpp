#include "stages/structure/order/run_tally.hpp"

#include <algorithm>
#include <functional>

namespace ada::structure {
namespace {

constexpr std::size_t most_run_lengths = 4;
constexpr std::int64_t most_draft_passes = 10;  // between two passes of the model

}  // namespace

void RunTally::add_seam(std::int64_t attention, bool is_sampled) {
  if (attention == last_seam_) return;
  if (seams_++ == 0) {
    first_seam_ = attention;
  } else {
    add_run(attention - last_seam_);
  }
  last_seam_ = attention;
  sampled_seams_ += is_sampled ? 1 : 0;
}

void RunTally::add_run(std::int64_t length) {
  in_a_row_ = length == last_length_ ? in_a_row_ + 1 : 1;
  last_length_ = length;
  longest_ = std::max(longest_, length);
  if (length == 1) most_single_in_a_row_ = std::max(most_single_in_a_row_, in_a_row_);
  auto runs = std::ranges::find(runs_, length, &Runs::length);
  if (runs == runs_.end()) {
    if (runs_.size() > most_run_lengths) return;
    runs = runs_.insert(runs, {.length = length});
  }
  ++runs->count;
  runs->most_in_a_row = std::max(runs->most_in_a_row, in_a_row_);
}

bool RunTally::cuts_every_layer() const { return most_single_in_a_row_ > most_draft_passes; }

std::optional<RunLengths> RunTally::lengths(const Capture& capture) const {
  // A run at the capture's edge may be cut, so it only has to fit, unless it is all that there is to go by.
  RunTally all = *this;
  const std::int64_t last_run = capture.attentions - last_seam_;
  if (seams_ > 0 && capture.starts_whole && first_seam_ > longest_) all.add_run(first_seam_);
  if (capture.ends_whole && (seams_ > 0 || capture.starts_whole) && last_run > longest_)
    all.add_run(last_run);
  if (all.longest_ < std::max({std::int64_t{2}, first_seam_, last_run}) ||
      all.longest_ > RunLengths::most_layers || all.runs_.size() > most_run_lengths)
    return std::nullopt;

  std::vector<Runs>& runs = all.runs_;
  std::ranges::sort(runs, std::greater<>(), &Runs::length);
  const Runs longest = runs.front();
  RunLengths found{.layers = longest.length, .whole_passes = longest.count};
  constexpr std::int64_t rarely = 20;
  std::erase_if(runs, [&](const Runs& some) {
    return found.is_pass(some.length) && some.count * rarely <= longest.count;
  });
  if (runs.size() == 1) return found;
  if (runs.size() > 2) return std::nullopt;
  if (!capture.trains) return of_two_models(longest, runs.back());

  // The backward pass computes layers again, a few at a time. Where nothing parts the first of them from the
  // forward pass, that would seem one layer longer.
  const Runs again = runs.back();
  if (again.length > std::max<std::int64_t>(1, longest.length / 4) ||
      (again.length == 1 && again.most_in_a_row == longest.length - 2))
    return std::nullopt;
  found.others = again.length;
  found.most_others = again.most_in_a_row;
  return found;
}

std::optional<RunLengths> RunTally::of_two_models(const Runs& longer, const Runs& shorter) const {
  // The longer is rare: an encoder of images that runs before a prefill, or two passes whose seam was missed.
  if (shorter.most_in_a_row > most_draft_passes) {
    if (longer.length % shorter.length == 0 || shorter.length < RunLengths::many_layers) return std::nullopt;
    return RunLengths{shorter.length, longer.length, longer.most_in_a_row, shorter.count};
  }
  // The shorter is a draft model, which is small, or else samples, and takes turns with the longer.
  const bool is_small =
      shorter.length * 4 <= longer.length && shorter.length * shorter.most_in_a_row < longer.length;
  const bool samples =
      sampled_seams_ + 1 >= seams_ && (shorter.length * 2 <= longer.length || longer.count > 1);
  if (!is_small && !samples) return std::nullopt;
  return RunLengths{longer.length, shorter.length, shorter.most_in_a_row, longer.count};
}

}  // namespace ada::structure
