#include "sinks/trace/flows.hpp"

#include <algorithm>
#include <utility>

namespace ada::perfetto {
namespace {

std::pair<std::uint64_t, Nanos> id_and_time(const LinkEnd& end) { return {end.id, end.time}; }

// The recording's own sorters still hold their part of the budget.
constexpr std::size_t budget_parts = 4;

}  // namespace

Flows::Flows(const Recording& recording, Window window, const Budget& budget, FlowId& last_id)
    : space_(budget.share(budget_parts)),
      ends_(pair_up(recording, window, last_id)),
      cursor_(ends_.cursor()) {}

// A target belongs to the latest source of its id before it. If the clocks of host and device differ so that
// there is none, it belongs to the first.
Flows::Ends Flows::pair_up(const Recording& recording, Window window, FlowId& last_id) {
  ExternalSorter<LinkEnd, ByKey<id_and_time>> sources(space_);
  ExternalSorter<LinkEnd, ByKey<id_and_time>> targets(space_);
  for (auto end = recording.link_ends.cursor(); end && end->time < window.to; end.advance())
    (end->is_source ? sources : targets).add(*end);
  sources.finish();
  targets.finish();

  Ends ends(space_);
  auto next_source = sources.cursor();
  std::optional<LinkEnd> source;
  for (auto target = targets.cursor(); target; target.advance()) {
    const auto has_source = [&] { return source && source->id == target->id; };
    for (; next_source && next_source->id <= target->id; next_source.advance()) {
      if (has_source() && next_source->time > target->time) break;
      source = *next_source;
    }
    if (!source || source->id != target->id) continue;
    // Perfetto leads a flow from its earlier end, and the device's clock may put a task before its launch.
    const Nanos start = std::min(source->time, std::max<Nanos>(0, target->time - 1));
    const bool is_in_window = start >= window.from;
    ++last_id;
    ends.add({target->time, last_id, target->track, false, is_in_window});
    ends.add({start, last_id, source->track, true, is_in_window});
  }
  ends.finish();
  return ends;
}

std::optional<Nanos> Flows::next_time() const {
  if (!waiting_.empty()) return waiting_.front().time;
  return cursor_ ? std::optional(cursor_->time) : std::nullopt;
}

FlowEnd Flows::take_next() {
  const FlowEnd end = waiting_.empty() ? *cursor_ : waiting_.front();
  if (waiting_.empty()) {
    cursor_.advance();
  } else {
    waiting_.erase(waiting_.begin());
  }
  return end;
}

void Flows::take_at(Nanos time, TrackId track, std::vector<FlowId>& ids) {
  // One launch of a graph can have any number of tasks. The ends beyond these are left for take_next().
  constexpr std::size_t most_waiting = 4096;
  for (; cursor_ && cursor_->time == time && waiting_.size() < most_waiting; cursor_.advance())
    waiting_.push_back(*cursor_);
  for (const FlowEnd& end : waiting_) {
    if (end.track == track) ids.push_back(end.id);
  }
  std::erase_if(waiting_, [&](const FlowEnd& end) { return end.track == track; });
}

}  // namespace ada::perfetto
