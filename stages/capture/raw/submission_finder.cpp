#include "stages/capture/raw/submission_finder.hpp"

#include <algorithm>
#include <cstdlib>

namespace ada::capture::raw {
namespace {

constexpr std::int64_t task_ids = 1 << 16;

// No stream holds nearly as many tasks as a quarter of the ids, or gets through the others in this time.
constexpr std::int64_t nearby_ids = task_ids / 4;
constexpr Nanos most_drift = 50 * millisecond;

// The position nearest to `known` that has this id.
std::int64_t position_near(std::int64_t known, std::uint16_t task) {
  return known + static_cast<std::int16_t>(task - static_cast<std::uint16_t>(known));
}

}  // namespace

void SubmissionFinder::begin_stream(StreamKey stream) {
  stream_ = stream;
  while (next_ && next_->stream < stream) next_.advance();
  const auto ends = background_.stream_ends.find(stream);
  device_ends_ = ends == background_.stream_ends.end() ? std::span<const Nanos>() : ends->second;
  begin_life();
}

void SubmissionFinder::begin_life() {
  ++life_;
  last_run_.reset();
}

// The device's own record of the end that comes next places it exactly among the tasks.
Nanos SubmissionFinder::device_time_of_end() {
  while (!device_ends_.empty() && device_ends_.front() < next_->time - most_drift)
    device_ends_ = device_ends_.subspan(1);
  return !device_ends_.empty() && device_ends_.front() <= next_->time + most_drift ? device_ends_.front()
                                                                                   : next_->time;
}

void SubmissionFinder::take_next() {
  if (next_->ends_stream) {
    if (!device_ends_.empty() && device_ends_.front() == device_time_of_end())
      device_ends_ = device_ends_.subspan(1);
    begin_life();
  } else {
    newest_ = position_near(newest_, next_->task);
    if (next_->task >= by_task_.size()) by_task_.resize(next_->task + 1U);
    by_task_[next_->task] = {*next_, life_, newest_};
  }
  next_.advance();
}

bool SubmissionFinder::is_current(std::uint16_t task) const {
  if (task >= by_task_.size() || by_task_[task].life != life_) return false;
  const Found& found = by_task_[task];
  if (found.submission.is_in_graph) return true;
  if (found.runs == 0) return newest_ - found.position < task_ids - nearby_ids;
  return last_run_ && found.position == position_near(*last_run_, task);
}

const SubmissionFinder::Found* SubmissionFinder::find(std::uint16_t task, Nanos start) {
  while (has_next() && (next_->ends_stream ? device_time_of_end() : next_->time) <= start) take_next();
  const auto may_come_soon = [&] {
    return has_next() && !next_->ends_stream && next_->time <= start + most_drift &&
           std::abs(position_near(task, next_->task) - task) < nearby_ids;
  };
  while (!is_current(task) && may_come_soon()) take_next();
  if (!is_current(task)) {
    if (last_run_) last_run_ = position_near(*last_run_, task);
    return nullptr;
  }
  Found& found = by_task_[task];
  last_run_ = found.position;
  ++found.runs;
  return &found;
}

}  // namespace ada::capture::raw
