#pragma once

#include <memory>

#include "stages/timeline/records/importer.hpp"
#include "stages/timeline/timeline_analysis.hpp"

namespace ada {

// Once all is imported: sorts a profile's tasks, joins them with their launches, and lists them.
// `tasks` may be null without a timeline. With `has_timeline`, the target's recording gets its
// Recording::timeline, whose analysis is the result.
std::shared_ptr<TimelineAnalysis> build_tasks_and_timeline(const ImportTarget& target, bool has_table,
                                                           bool has_timeline, TaskList* tasks);

// Finds where a device's records are lost, by the calls that launched them. The last layer's spans are
// sorted.
void count_launches_without_tasks(TimelineRecords& records, SortSpace& space, Problems& problems);

// For --side: copies the host's spans from the profile's timeline to its own.
void add_host_spans(Recording& profile, const TimelineAnalysis& timeline, TaskIndex& index);

}  // namespace ada
