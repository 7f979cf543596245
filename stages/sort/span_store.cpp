#include "stages/sort/span_store.hpp"

#include <algorithm>
#include <iterator>

#include "core/model/error.hpp"
#include "stages/sort/sort_run.hpp"

namespace ada {
namespace {

// Every store may fill this many spans, whatever the others hold.
constexpr std::size_t shortest_run = 128;

[[noreturn]] void refuse_durations() {
  throw ContentError("over the limit of 292 years for the summed durations of a dump",
                     "Some times are probably corrupt. Look for the longest spans.");
}

}  // namespace

SpanStore::~SpanStore() {
  if (file_.use_count() > 1) discard(runs_);
}

void SpanStore::make_room() {
  const std::size_t longest = space_->budget().run_length;
  const std::size_t size = filling_.size();
  const std::size_t larger = std::min(longest, std::max(shortest_run, 2 * size));
  if (size == 0 || (larger > size && filling_lease_.extend(space_->filling, larger - size))) {
    filling_.reserve(larger);
  } else {
    seal();
  }
}

void SpanStore::seal() {
  if (filling_.empty()) return;
  sort_run(filling_);
  for (const Span& span : filling_) {
    latest_end_ = std::max(latest_end_, span.end);
    add_duration(span.end - span.start);
  }
  earliest_start_ = std::min(earliest_start_, filling_.front().start);
  size_ += filling_.size();

  Run run{.first = filling_.front(), .last_start = filling_.back().start, .length = filling_.size()};
  if (Allowance::Lease lease; lease.extend(space_->sorted, filling_.size())) {
    run.spans = filling_;
    run_leases_.push_back(std::move(lease));
  } else {
    file_ = space_->spill_file();
    run.position = file_->append(filling_);
  }
  runs_.push_back(std::move(run));
  filling_.clear();
}

inline void SpanStore::add_duration(Nanos duration) {
  if (__builtin_add_overflow(total_duration_, duration, &total_duration_)) refuse_durations();
}

void SpanStore::append(SpanStore&& later) {
  SpanStore taken(std::move(later));
  seal();
  taken.seal();
  std::ranges::move(taken.runs_, std::back_inserter(runs_));
  std::ranges::move(taken.run_leases_, std::back_inserter(run_leases_));
  if (taken.file_) file_ = std::move(taken.file_);
  size_ += taken.size_;
  earliest_start_ = std::min(earliest_start_, taken.earliest_start_);
  latest_end_ = std::max(latest_end_, taken.latest_end_);
  add_duration(taken.total_duration_);
}

void SpanStore::finish() {
  seal();
  filling_ = std::vector<Span>();
  filling_lease_ = {};
  while (file_ && RunMerger::overlap(runs_) > space_->fan_in()) merge_neighbours();
}

// Only neighbours are merged, since the order of runs breaks ties.
void SpanStore::merge_neighbours() {
  std::vector<Run> merged;
  std::vector<Span> buffer;
  for (std::span<const Run> rest = runs_; !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), space_->fan_in()));
    rest = rest.subspan(group.size());
    RunMerger merger(group, file_.get(), space_->read_length());
    Run& run = merged.emplace_back(Run{.position = file_->append({})});
    for (bool is_done = false; !is_done;) {
      const auto stretch = merger.next(space_->read_length());
      buffer.insert(buffer.end(), stretch.begin(), stretch.end());
      is_done = stretch.empty();
      if (buffer.empty() || (!is_done && buffer.size() < space_->read_length())) continue;
      if (run.length == 0) run.first = buffer.front();
      run.last_start = buffer.back().start;
      run.length += buffer.size();
      file_->append(buffer);
      buffer.clear();
    }
    discard(group);
  }
  runs_ = std::move(merged);
  run_leases_.clear();
}

void SpanStore::discard(std::span<const Run> runs) const {
  for (const Run& run : runs) {
    if (run.spans.empty()) file_->discard(run.position, run.length);
  }
}

}  // namespace ada
