#include "stages/sort/run_merger.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace ada {
namespace {

bool goes_first(const Span& a, const Run* a_run, const Span& b, const Run* b_run) {
  return precedes(a, b) || (a_run > b_run && !precedes(b, a));
}

// The earliest last.
std::vector<const Run*> by_first_span(std::span<const Run> runs) {
  std::vector<const Run*> sorted;
  sorted.reserve(runs.size());
  for (const Run& run : runs) sorted.push_back(&run);
  std::ranges::sort(sorted, [](const Run* a, const Run* b) { return goes_first(b->first, b, a->first, a); });
  return sorted;
}

// The spans of `run` that go before the next one of its rival.
std::span<const Span> before(std::span<const Span> spans, const Run* run, const Span& rival,
                             const Run* rival_run) {
  const auto leads = [&](const Span& span) { return goes_first(span, run, rival, rival_run); };
  if (leads(spans.back())) return spans;
  return {spans.begin(), std::ranges::find_if_not(spans, leads)};
}

constexpr auto comes_later = [](const auto& a, const auto& b) {
  return goes_first(b.ahead.front(), b.run, a.ahead.front(), a.run);
};

}  // namespace

RunMerger::RunMerger(std::span<const Run> runs, const SpillFile* file, std::size_t read_length)
    : file_(file), read_length_(read_length), waiting_(by_first_span(runs)) {}

std::span<const Span> RunMerger::next(std::size_t most) {
  if (std::exchange(last_was_read_, false)) {
    if (!open_.back().ahead.empty() || load(open_.back())) {
      std::ranges::push_heap(open_, comes_later);
    } else {
      open_.pop_back();
    }
  }
  if (!waiting_.empty() && (open_.empty() || goes_first(waiting_.back()->first, waiting_.back(),
                                                        open_.front().ahead.front(), open_.front().run))) {
    open_next_run();
  }
  if (open_.empty()) return {};

  std::ranges::pop_heap(open_, comes_later);
  last_was_read_ = true;
  Cursor& leader = open_.back();
  std::span<const Span> stretch = leader.ahead.first(std::min(most, leader.ahead.size()));
  if (open_.size() > 1) stretch = before(stretch, leader.run, open_.front().ahead.front(), open_.front().run);
  if (!waiting_.empty()) stretch = before(stretch, leader.run, waiting_.back()->first, waiting_.back());
  leader.ahead = leader.ahead.subspan(stretch.size());
  return stretch;
}

void RunMerger::open_next_run() {
  open_.push_back({.run = waiting_.back()});
  waiting_.pop_back();
  load(open_.back());
  std::ranges::push_heap(open_, comes_later);
}

bool RunMerger::load(Cursor& cursor) const {
  const Run& run = *cursor.run;
  if (cursor.loaded == run.length) return false;
  if (run.spans.empty()) {
    cursor.buffer.resize(std::min<std::uint64_t>(read_length_, run.length - cursor.loaded));
    file_->read(run.position + cursor.loaded, cursor.buffer);
    cursor.ahead = cursor.buffer;
  } else {
    cursor.ahead = run.spans;
  }
  cursor.loaded += cursor.ahead.size();
  return true;
}

std::size_t RunMerger::overlap(std::span<const Run> runs) {
  std::priority_queue<Nanos, std::vector<Nanos>, std::greater<>> open_until;
  std::size_t most = 0;
  for (auto sorted = by_first_span(runs); !sorted.empty(); sorted.pop_back()) {
    while (!open_until.empty() && open_until.top() < sorted.back()->first.start) open_until.pop();
    open_until.push(sorted.back()->last_start);
    most = std::max(most, open_until.size());
  }
  return most;
}

}  // namespace ada
