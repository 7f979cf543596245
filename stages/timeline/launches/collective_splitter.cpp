#include "stages/timeline/launches/collective_splitter.hpp"

#include <algorithm>

namespace ada {
namespace {

// A group runs its collectives one after another. These bound the work and the memory on a file that says
// otherwise, or whose parts never end.
constexpr std::size_t most_open_collectives = 16;
constexpr std::size_t most_held_parts = 65'536;

}  // namespace

void CollectiveSplitter::add(const Collective& collective, PlaceId group) {
  take_parts_before(collective.start);
  std::vector<Open>& open = open_[group];
  close(open, open.size() == most_open_collectives ? forever : collective.start);
  open.push_back({collective});
}

void CollectiveSplitter::add(const Part& part) {
  take_parts_before(parts_now_.size() == most_held_parts ? forever : part.start);
  parts_now_.push_back(part);
}

void CollectiveSplitter::finish() {
  take_parts_before(forever);
  for (auto& [group, open] : open_) close(open, forever);
  output_.finish();
}

void CollectiveSplitter::take_parts_before(Nanos time) {
  if (parts_now_.empty() || parts_now_.front().start >= time) return;
  // A wait that starts with a send is the one that the send's data ends.
  if (parts_now_.size() > 1) std::ranges::stable_sort(parts_now_, {}, &Part::action);
  for (const Part& part : parts_now_) {
    const auto group = open_.find(part.group);
    if (group == open_.end()) continue;
    close(group->second, part.start);
    for (Open& open : group->second) open.add(part);
  }
  parts_now_.clear();
}

void CollectiveSplitter::Open::add(const Part& part) {
  using enum PartAction;
  has_timed_part = has_timed_part || part.action <= wait;
  has_unknown_part = has_unknown_part || part.action == unknown;
  if (part.action == transfer) add_transfer({part.start, part.end});
  if (part.action == posted_transfer)
    posted.try_emplace(part.plane, Window{part.start, part.end}).first->second.widen({part.start, part.end});
  if (part.action != wait) return;
  if (const auto send = posted.extract(part.plane)) {
    add_transfer({send.mapped().from, part.end});
  } else if (part.peer >= 0 && part.end - part.start > longest_wait) {
    longest_wait = part.end - part.start;
    collective.waited_for = part.peer;
  }
}

// The union needs its intervals in order of their starts, and a send's is known only at its end.
void CollectiveSplitter::Open::add_transfer(Window time) {
  held.push_back(time);
  if (posted.empty() || held.size() == most_held_parts) take_held();
}

void CollectiveSplitter::Open::take_held() {
  if (held.size() > 1) std::ranges::sort(held, {}, &Window::from);
  for (const auto [from, to] : held) transfer.add(from, to);
  held.clear();
}

void CollectiveSplitter::close(std::vector<Open>& group, Nanos ending_by) {
  const auto has_ended = [&](const Open& open) {
    return open.collective.start + open.collective.duration <= ending_by;
  };
  for (Open& open : group) {
    if (!has_ended(open)) continue;
    for (const auto& [plane, send] : open.posted) open.held.push_back(send);
    open.take_held();
    if (open.has_timed_part && !open.has_unknown_part) {
      open.collective.transfer = std::min(open.transfer.length(), open.collective.duration);
    } else {
      open.collective.waited_for = Collective::unknown;
    }
    output_.add(open.collective);
  }
  std::erase_if(group, has_ended);
}

}  // namespace ada
