#include "stages/overview/activity.hpp"

namespace ada {
namespace {

Nanos divided_up(Nanos whole, Nanos part) { return (whole / part) + (whole % part == 0 ? 0 : 1); }

}  // namespace

Activity::Activity(Window window, std::size_t most_slices, std::size_t strips)
    : window_(window),
      slice_length_(std::max<Nanos>(1, divided_up(window.to - window.from, static_cast<Nanos>(most_slices)))),
      strips_(strips, std::vector<PhaseTimes>(
                          static_cast<std::size_t>(divided_up(window.to - window.from, slice_length_)))) {}

void Activity::add(std::size_t strip, Nanos from, Nanos to, Phase phase) {
  const Nanos end = window_.clamp(to) - window_.from;
  for (Nanos now = window_.clamp(from) - window_.from; now < end;) {
    const Nanos part = std::min(end - now, slice_length_ - (now % slice_length_));
    strips_[strip][static_cast<std::size_t>(now / slice_length_)][index_of(phase)] += part;
    now += part;
  }
}

}  // namespace ada
