#include "stages/overview/activity.hpp"

namespace ada {
namespace {

Nanos divided_up(Nanos whole, Nanos piece) { return (whole / piece) + (whole % piece == 0 ? 0 : 1); }

}  // namespace

Activity::Activity(Window window, std::size_t most_slices, std::size_t lanes)
    : window_(window),
      slice_length_(std::max<Nanos>(1, divided_up(window.to - window.from, static_cast<Nanos>(most_slices)))),
      lanes_(lanes, std::vector<PhaseTimes>(
                        static_cast<std::size_t>(divided_up(window.to - window.from, slice_length_)))) {}

void Activity::add(std::size_t lane, Nanos from, Nanos to, Phase phase) {
  const Nanos end = window_.clamp(to) - window_.from;
  for (Nanos now = window_.clamp(from) - window_.from; now < end;) {
    const Nanos piece = std::min(end - now, slice_length_ - (now % slice_length_));
    lanes_[lane][static_cast<std::size_t>(now / slice_length_)][index_of(phase)] += piece;
    now += piece;
  }
}

}  // namespace ada
