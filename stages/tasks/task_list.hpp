#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "core/io/spill_array.hpp"
#include "core/model/catalog.hpp"
#include "core/model/span.hpp"
#include "stages/tasks/task_index.hpp"

namespace ada {

// A kernel or a collective, with what its table's row and its span in the timeline each tell.
struct DeviceTask {
  static constexpr Nanos not_issued = -1;

  Nanos start;
  Nanos end;
  Nanos issue;     // when the program asked for it; for a graph's task, for the replay
  TrackId issuer;  // in the timeline's catalog
  // These three are in the TaskIndex.
  KindId kind;
  std::uint32_t signature;
  PlaceId place;
  bool is_replayed;
};

// For a filter to judge. `catalog` is that of the TaskIndex.
inline Row row_of(const DeviceTask& task, const Catalog& catalog) {
  const SpanKind& kind = catalog.kinds()[task.kind];
  return {.start = task.start,
          .end = task.end,
          .event = kind.event,
          .op = kind.op,
          .owner = kind.owner,
          .place = task.place};
}

// All tasks of a profile, whatever the filters keep, in order of their starts.
class TaskList {
 public:
  // Where one place's tasks lie in the list. Knowing it saves passes over a list that has spilled.
  struct OfPlace {
    std::int64_t count = 0;
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  TaskList(const TaskIndex& index, const Budget& budget)
      : index_(index), spans_(budget, Budget::Cache::lookups), issues_(budget, Budget::Cache::links) {}

  // Its kind and place are those of the index.
  void push_back(const Span& span) {
    if (span.place >= by_place_.size()) by_place_.resize(span.place + 1);
    OfPlace& own = by_place_[span.place];
    own.last = static_cast<std::int64_t>(size());
    if (own.count++ == 0) own.first = own.last;
    const std::uint32_t signature = index_.signature_of_kind[span.kind];
    if (signature >= times_.size()) times_.resize(index_.signatures.size());
    times_[signature] += span.end - span.start;
    spans_.push_back(span);
  }

  // Tells how the latest task was issued.
  void set_issue(Nanos time, TrackId issuer, bool is_replayed) {
    issues_.set(size() - 1, {time, issuer, is_replayed, true});
    has_replays_ |= is_replayed;
  }

  [[nodiscard, gnu::always_inline]] DeviceTask operator[](std::uint64_t index) const {
    const Span span = spans_[index];
    const Issue issue = index < issues_.size() ? issues_[index] : Issue();
    return {span.start,   span.end,         issue.is_known ? issue.time : DeviceTask::not_issued,
            issue.issuer, span.kind,        index_.signature_of_kind[span.kind],
            span.place,   issue.is_replayed};
  }
  [[nodiscard]] bool has_replays() const { return has_replays_; }
  // Of all tasks of a signature that has any.
  [[nodiscard]] Nanos time_of(std::uint32_t signature) const { return times_[signature]; }
  [[nodiscard]] std::uint64_t size() const { return spans_.size(); }
  [[nodiscard]] OfPlace of_place(PlaceId place) const {
    return place < by_place_.size() ? by_place_[place] : OfPlace();
  }

  // The index of the first task that starts at `time` or later.
  [[nodiscard]] std::int64_t first_from(Nanos time) const {
    const auto spans = spans_.all();
    return static_cast<std::int64_t>(std::ranges::lower_bound(spans, time, {}, &Span::start) - spans.begin());
  }

  // For each device that has kernels or collectives, the number of its kernels.
  [[nodiscard]] std::map<int, std::int64_t> kernels_by_device() const {
    std::map<int, std::int64_t> counts;
    for (PlaceId place = 0; place < by_place_.size(); ++place) {
      const TaskRole role = index_.places[place].role;
      if (by_place_[place].count > 0 && (role == TaskRole::computing || communicates(role)))
        counts[index_.device_of(place)] += role == TaskRole::computing ? by_place_[place].count : 0;
    }
    return counts;
  }

  // The one with the most kernels.
  [[nodiscard]] int busiest_device() const {
    const std::map<int, std::int64_t> counts = kernels_by_device();
    const auto most = std::ranges::max_element(counts, {}, [](const auto& item) { return item.second; });
    return most == counts.end() ? 0 : most->first;
  }

 private:
  struct Issue {
    Nanos time;
    TrackId issuer;
    bool is_replayed;
    bool is_known;
  };

  const TaskIndex& index_;
  SpillArray<Span> spans_;
  SpillArray<Issue> issues_;  // beside the spans, and empty without a timeline
  std::vector<Nanos> times_;  // by signature
  bool has_replays_ = false;
  std::vector<OfPlace> by_place_;
};

}  // namespace ada
