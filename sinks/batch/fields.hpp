#pragma once

#include <concepts>
#include <limits>
#include <tuple>

#include "sinks/batch/message.hpp"
#include "sinks/batch/state.hpp"

// The fields of each stored message, for both writing and reading. A number must never change its meaning,
// even if it is no longer used.
namespace ada::batch {

// For names of files, and for text that is compared with a later run's.
inline constexpr FieldRule raw_bytes{.is_raw = true};

void visit_fields(std::convertible_to<Manifest::Entry> auto& entry, auto field) {
  field(1, entry.id, raw_bytes);
  field(2, entry.name, raw_bytes);
  field(3, entry.shard);
}

void visit_fields(std::convertible_to<Manifest> auto& manifest, auto field) {
  field(1, manifest.options, raw_bytes);
  field(2, manifest.shards, FieldRule{.least = 1});
  field(3, manifest.inputs);
  field(4, manifest.failures, raw_bytes);
}

void visit_fields(std::convertible_to<Head> auto& head, auto field) {
  field(1, head.id, raw_bytes);
  field(2, head.options, raw_bytes);
  field(3, head.format, raw_bytes);
  field(4, head.stamp);
  field(5, head.outcome, FieldRule{.most = static_cast<std::int64_t>(Outcome::failed)});
  field(6, head.reason, raw_bytes);
  field(7, head.program, raw_bytes);
  field(8, head.path);
  field(9, head.filter);
  field(10, head.filter_hides_tasks);
  field(11, head.folder);
}

// state.cpp writes and reads these fields of a recording itself.
namespace recording_field {
inline constexpr int load = 3, name = 5, op = 6, phase = 7, kernels = 9;
}

void visit_fields(std::convertible_to<RecordingFacts> auto& recording, auto field) {
  field(1, recording.rank, FieldRule{.most = std::numeric_limits<int>::max()});
  field(2, recording.is_about_device);
  field(4, recording.reports);
  field(8, recording.work);
}

void visit_fields(std::convertible_to<RecordingFacts::Report> auto& report, auto field) {
  field(1, report.name, raw_bytes);
  field(2, report.size);
  field(3, report.sample_hash);
}

void visit_fields(std::convertible_to<RankWork> auto& work, auto field) {
  field(2, work.steps);
  field(3, work.free_time);
  field(4, work.facts.world_size);
  field(5, work.facts.groups);
  field(6, work.facts.traffic);
  field(7, work.start);
  field(8, work.facts.pipeline_size);
  field(9, work.stalls);
  field(10, work.parts);
  field(11, work.lost_records);
  field(12, work.facts.ignores_filter);
  field(13, work.findings);
}

void visit_fields(std::convertible_to<RankStep> auto& step, auto field) {
  field(1, step.step);
  field(2, std::tie(step.span, step.computing, step.communication, step.free));
  field(4, step.exchange);
  field(5, step.stall);
}

void visit_fields(std::convertible_to<NamedTimes::value_type> auto& time, auto field) {
  field(1, time.first);
  field(2, time.second);
}

void visit_fields(std::convertible_to<JobFacts::Group> auto& group, auto field) {
  field(1, group.id);
  field(2, group.role);
  field(3, group.members);
}

void visit_fields(std::convertible_to<JobFacts::Traffic> auto& traffic, auto field) {
  field(1, traffic.group);
  field(2, traffic.transport);
  field(3, std::tie(traffic.from, traffic.to, traffic.bytes, traffic.time));
}

void visit_fields(std::convertible_to<OwnStall> auto& stall, auto field) {
  field(1, std::tie(stall.order, stall.start, stall.duration, stall.free));
  field(2, stall.iteration);
  field(3, stall.call);
  field(4, stall.next_kernel);
}

void visit_fields(std::convertible_to<JobFinding> auto& finding, auto field) {
  field(1, finding.key);
  field(2, finding.text);
  field(3, finding.action);
  field(4, finding.cost);
  field(5, finding.saving);
}

// A recording's kernels are a list of these, in field 1 of its field `kernels`.
void visit_fields(std::convertible_to<Amounts::value_type> auto& kernel, auto field) {
  field(1, kernel.first.name);
  field(2, kernel.first.detail);
  field(3, kernel.second.count);
  field(4, kernel.second.time);
}

// A frame of collectives begins with `series`, a number that no field of a recording has.
namespace collectives_field {
inline constexpr int series = 100, ops = 101, ends = 102;
}

void visit_fields(std::convertible_to<CollectiveBatch::Series> auto& series, auto field) {
  field(1, series.name);
  field(2, series.group);
  field(3, series.step);
  field(4, series.is_exchange);
  field(5, series.is_by_order);
}

}  // namespace ada::batch
