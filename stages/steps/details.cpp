#include "stages/steps/details.hpp"

namespace ada::step {

bool Details::start(const Filter& filter) {
  filter_ = &filter;
  return true;
}

void Details::add(std::span<const Row> rows) {
  for (const Row& row : rows) {
    if (!filter_->keeps(row)) continue;
    const Row clipped = filter_->clipped(row);
    all_.add(clipped.start, clipped.end);
    if (row.kind != interval_kind_) work_.add(clipped.start, clipped.end);
  }
}

void Details::finish(Recording& /*recording*/, Profile& profile) {
  if (profile.device_time) profile.device_time->free += all_.length() - work_.length();
}

}  // namespace ada::step
