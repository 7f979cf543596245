#include "stages/capture/collective_parts.hpp"

namespace ada::capture {
namespace {

// A group runs its collectives one after another. This bounds the work on a file that says otherwise.
constexpr std::size_t most_open_collectives = 16;

}  // namespace

void CollectiveSplitter::add(const Collective& collective, PlaceId thread) {
  take_parts_before(collective.start);
  std::vector<Open>& group = open_[thread];
  close(group, group.size() == most_open_collectives ? forever : collective.start);
  group.push_back({collective});
}

void CollectiveSplitter::finish() {
  take_parts_before(forever);
  for (auto& [thread, group] : open_) close(group, forever);
  output_.finish();
}

void CollectiveSplitter::take_parts_before(Nanos time) {
  for (; part_ && part_->start < time; part_.advance()) {
    const auto group = open_.find(group_threads_[part_->thread]);
    if (group == open_.end()) continue;
    close(group->second, part_->start);
    for (Open& open : group->second) {
      open.has_parts = true;
      if (part_->moves_data) {
        open.transfer.add(part_->start, part_->end);
      } else if (part_->end - part_->start > open.longest_wait) {
        open.longest_wait = part_->end - part_->start;
        open.collective.waited_for = part_->peer;
      }
    }
  }
}

void CollectiveSplitter::close(std::vector<Open>& group, Nanos ending_by) {
  std::erase_if(group, [&](const Open& open) {
    Collective collective = open.collective;
    if (collective.start + collective.duration > ending_by) return false;
    if (open.has_parts) collective.transfer = std::min(open.transfer.length(), collective.duration);
    output_.add(collective);
    return true;
  });
}

}  // namespace ada::capture
