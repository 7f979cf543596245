#include "stages/capture/raw/submission_finder.hpp"

#include <algorithm>
#include <cstdlib>

namespace ada::capture::raw {
namespace {

constexpr std::int64_t task_ids = 1 << 16;

// No stream holds nearly as many tasks as a quarter of the ids, or gets through the others within the drift.
constexpr std::int64_t nearby_ids = task_ids / 4;

// The position nearest to `known` that has this id.
std::int64_t position_near(std::int64_t known, std::uint16_t task) {
  return known + static_cast<std::int16_t>(task - static_cast<std::uint16_t>(known));
}

}  // namespace

// A graph need not be replayed. Logs of the warm-up are thrown away.
bool SubmissionFinder::must_run(const Submission& submission) const {
  const bool is_work = submission.collective != none ||
                       (may_compute(submission.use) && submission.use != RuntimeType::Use::unknown);
  return is_work && !submission.is_in_graph && submission.time >= log_begin_;
}

void SubmissionFinder::end_stream() {
  std::int64_t left = 0;
  for (const Found& found : by_task_) {
    if (found.generation > 0 && found.runs == 0 && must_run(found.submission) &&
        found.submission.time > latest_run_)
      ++left;
  }
  std::int64_t skipped = waiting_ - left;
  while (has_next()) take_next();
  if (latest_run_ < 0) skipped = waiting_;
  if (waiting_ > 0) {
    counts_[device_in(stream_)].skipped += skipped;
    counts_[device_in(stream_)].left += waiting_ - skipped;
  }
  by_task_.clear();
  waiting_ = 0;
  latest_run_ = -1;
}

const std::map<std::uint16_t, SubmissionFinder::TaskCounts>& SubmissionFinder::finish() {
  begin_stream(StreamKey{none});
  end_stream();
  return counts_;
}

void SubmissionFinder::begin_stream(StreamKey stream) {
  if (generation_ > 0) end_stream();  // unless this is the first
  while (next_ && next_->stream < stream) {
    start_stream(next_->stream);
    end_stream();
  }
  start_stream(stream);
}

void SubmissionFinder::start_stream(StreamKey stream) {
  stream_ = stream;
  const Settings& settings = metadata_.settings;
  const auto device = settings.devices.find(device_in(stream));
  log_begin_ = std::max(settings.begin, device == settings.devices.end() ? 0 : device->second.begin);
  const auto ends = metadata_.stream_ends.find(stream);
  device_ends_ = ends == metadata_.stream_ends.end() ? std::span<const Nanos>() : ends->second;
  begin_generation();
}

void SubmissionFinder::begin_generation() {
  ++generation_;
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
    begin_generation();
  } else {
    if (next_->use == RuntimeType::Use::profiling_start) counts_[device_in(stream_)].has_start = true;
    if (must_run(*next_)) {
      ++waiting_;
      ++counts_[device_in(stream_)].submitted;
    }
    newest_ = position_near(newest_, next_->task);
    if (next_->task >= by_task_.size()) by_task_.resize(next_->task + 1U);
    by_task_[next_->task] = {*next_, generation_, newest_};
  }
  next_.advance();
}

bool SubmissionFinder::is_current(std::uint16_t task) const {
  if (task >= by_task_.size() || by_task_[task].generation != generation_) return false;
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
  if (found.runs++ == 0 && must_run(found.submission)) --waiting_;
  latest_run_ = std::max(latest_run_, found.submission.time);
  return &found;
}

}  // namespace ada::capture::raw
