#include <algorithm>
#include <iterator>
#include <limits>
#include <span>

#include "core/model/limits.hpp"
#include "core/text/protobuf.hpp"
#include "core/text/text.hpp"
#include "sinks/batch/field_reader.hpp"
#include "sinks/batch/fields.hpp"
#include "sinks/batch/frames.hpp"
#include "sinks/batch/state.hpp"

namespace ada::batch {
namespace {

Manifest::Entry decode_entry(std::string_view message) {
  Manifest::Entry entry;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::entry::id) entry.id = found.bytes();
    if (found.number == field::entry::name) entry.name = found.bytes();
    if (found.number == field::entry::shard) entry.shard = found.count();
  });
  return entry;
}

RecordingFacts::Report decode_report(std::string_view message) {
  RecordingFacts::Report report;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::report::name) report.name = found.bytes();
    if (found.number == field::report::size) report.size = found.count();
    if (found.number == field::report::sample_hash) report.sample_hash = found.word();
  });
  return report;
}

// One that only a later release knows is `other`.
Phase phase_named(std::string_view name) {
  const auto* found = std::ranges::find(phase_names, name);
  return found == phase_names.end() ? Phase::other : static_cast<Phase>(found - phase_names.begin());
}

void decode_load(PackedNumbers numbers, std::span<const Phase> phases, Load& load) {
  for (const auto number : field::load_numbers) load.*number = numbers.next();
  for (const Phase phase : phases)
    load.phases[index_of(phase)] = saturating_add(load.phases[index_of(phase)], numbers.next());
}

void decode_op(PackedNumbers numbers, std::span<const Phase> phases, OpList& list) {
  OpList::Op& op = list.ops.emplace_back();
  op.owner = numbers.next_index(list.names.size());
  op.event = numbers.next_index(list.names.size());
  op.phase = phases[numbers.next_index(phases.size())];
  op.is_ranked = numbers.next(0, 1) == 1;
  for (const auto number : field::op_numbers) op.*number = numbers.next();
  within(op.count, 1, forever);
  within(op.first, op.min, std::min(op.max, op.total));
  for (std::size_t bucket = 0; !numbers.empty();) {
    constexpr std::uint64_t count_mask = (std::uint64_t{1} << 48) - 1;
    bucket += numbers.next_index(Sketch::bucket_count - bucket);
    list.buckets.push_back(
        {bucket & 0xFFFF, static_cast<std::uint64_t>(numbers.next(1, op.count)) & count_mask});
  }
  op.buckets_end = list.buckets.size();
}

RankStep decode_step(std::string_view message) {
  RankStep step;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::step::name) step.step = found.text();
    if (found.number == field::step::host) step.host = found.count();
    if (found.number == field::step::exchange) step.exchange = found.count();
    if (found.number == field::step::stall) step.stall = found.count();
    if (found.number != field::step::times) return;
    for (PackedNumbers numbers(found.bytes()); const auto time : field::step_times)
      step.*time = numbers.next();
  });
  return step;
}

NamedTimes::value_type decode_named_time(std::string_view message) {
  std::string name;
  Nanos time = 0;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::named_time::name) name = found.text();
    if (found.number == field::named_time::time) time = found.count();
  });
  return {name, time};
}

JobFacts::Group decode_group(std::string_view message) {
  JobFacts::Group group;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::group::id) group.id = found.text();
    if (found.number == field::group::role) group.role = found.text();
    if (found.number != field::group::members) return;
    for (PackedNumbers numbers(found.bytes()); !numbers.empty();) group.members.push_back(numbers.next());
  });
  return group;
}

JobFacts::Traffic decode_traffic(std::string_view message) {
  JobFacts::Traffic traffic;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::traffic::group) traffic.group = found.text();
    if (found.number == field::traffic::transport) traffic.transport = found.text();
    if (found.number != field::traffic::numbers) return;
    for (PackedNumbers numbers(found.bytes()); const auto number : field::traffic_numbers)
      traffic.*number = numbers.next();
  });
  return traffic;
}

OwnStall decode_stall(std::string_view message) {
  OwnStall stall;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::stall::iteration) stall.iteration = found.count();
    if (found.number == field::stall::call) stall.call = found.text();
    if (found.number == field::stall::next_kernel) stall.next_kernel = found.text();
    if (found.number != field::stall::numbers) return;
    for (PackedNumbers numbers(found.bytes()); const auto number : field::stall_numbers)
      stall.*number = numbers.next();
  });
  return stall;
}

Finding decode_finding(std::string_view message) {
  Finding finding{};
  Finding::Claim& claim = finding.claim.emplace(Finding::Claim{});
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::finding::key) finding.key = found.text();
    if (found.number == field::finding::text) finding.text = found.text();
    if (found.number == field::finding::action) finding.action = found.text();
    if (found.number == field::finding::cost) claim.cost = found.count();
    if (found.number == field::finding::saving) claim.saving = found.count();
  });
  return finding;
}

void decode_job_fact(const Field& found, JobFacts& facts) {
  if (found.number == field::work::ignores_filter) facts.ignores_filter = found.flag();
  if (found.number == field::work::world_size) facts.world_size = found.count();
  if (found.number == field::work::pipeline_size) facts.pipeline_size = found.count();
  if (found.number == field::work::group) facts.groups.push_back(decode_group(found.bytes()));
  if (found.number == field::work::traffic) facts.traffic.push_back(decode_traffic(found.bytes()));
}

RankWork decode_work(std::string_view message) {
  RankWork work;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::work::level) work.level = found.text();
    if (found.number == field::work::step) work.steps.push_back(decode_step(found.bytes()));
    if (found.number == field::work::free_time) work.free_time.insert(decode_named_time(found.bytes()));
    if (found.number == field::work::part) work.parts.insert(decode_named_time(found.bytes()));
    if (found.number == field::work::stall) work.stalls.push_back(decode_stall(found.bytes()));
    if (found.number == field::work::finding) work.findings.push_back(decode_finding(found.bytes()));
    if (found.number == field::work::lost_records) work.lost_records = found.flag();
    if (found.number == field::work::start) work.start = found.count();
    decode_job_fact(found, work.facts);
  });
  return work;
}

CollectiveBatch::Series decode_series(std::string_view message) {
  CollectiveBatch::Series series;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::series::name) series.name = found.text();
    if (found.number == field::series::group) series.group = found.text();
    if (found.number == field::series::step) series.step = found.text();
    if (found.number == field::series::is_exchange) series.is_exchange = found.flag();
    if (found.number == field::series::is_by_order) series.is_by_order = found.flag();
  });
  return series;
}

void decode_ends(PackedNumbers numbers, CollectiveBatch& batch) {
  std::uint64_t end = 0;
  for (std::size_t place = 0; !numbers.empty();) {
    place += numbers.next_index(batch.ops.size() - place);
    end += numbers.next_unchecked();  // which wraps around for one that is earlier
    batch.ops[place].end = within(static_cast<Nanos>(end), 0, forever);
  }
}

void decode_kernel(std::string_view message, Amounts& kernels) {
  RowKey key;
  Amount amount;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::kernel::type) key.name = found.text();
    if (found.number == field::kernel::shapes) key.detail = found.text();
    if (found.number == field::kernel::count) amount.count = found.count();
    if (found.number == field::kernel::total) amount.time = found.count();
  });
  kernels[key].add(amount);
}

}  // namespace

[[gnu::flatten]] OpList StoredRecording::ops() const {
  OpList list;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::recording::op) decode_op(PackedNumbers(found.bytes()), phases, list);
    if (found.number == field::recording::name) {
      limits::name_length.check(found.bytes().size());
      list.names.push_back(found.bytes());
    }
  });
  return list;
}

Amounts StoredRecording::kernels() const {
  Amounts kernels;
  for_each_field(payload, [&](const Field& list) {
    if (list.number != field::recording::kernels) return;
    for_each_field(list.bytes(), [&](const Field& found) {
      if (found.number == field::kernels::kernel) decode_kernel(found.bytes(), kernels);
    });
  });
  if (!kernels.empty()) return kernels;
  const OpList list = ops();
  for (const OpList::Op& op : list.ops) {
    if (op.is_kernel()) kernels[{valid_utf8(list.names[op.owner]), ""}].add({op.count, op.total});
  }
  return kernels;
}

Manifest decode_manifest(std::string_view payload) {
  Manifest manifest;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::manifest::options) manifest.options = found.bytes();
    if (found.number == field::manifest::shards) manifest.shards = found.count(1);
    if (found.number == field::manifest::input) manifest.inputs.push_back(decode_entry(found.bytes()));
    if (found.number == field::manifest::failure) manifest.failures.emplace_back(found.bytes());
  });
  return manifest;
}

Head decode_head(std::string_view payload) {
  Head head;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::head::id) head.id = found.bytes();
    if (found.number == field::head::options) head.options = found.bytes();
    if (found.number == field::head::format) head.format = found.bytes();
    if (found.number == field::head::stamp) head.stamp = found.word();
    if (found.number == field::head::reason) head.reason = found.bytes();
    if (found.number == field::head::program) head.program = found.bytes();
    if (found.number == field::head::path) head.path = found.text();
    if (found.number == field::head::folder) head.folder = found.text();
    if (found.number == field::head::filter) head.filter = found.text();
    if (found.number == field::head::filter_hides_tasks) head.filter_hides_tasks = found.flag();
    if (found.number == field::head::outcome)
      head.outcome = static_cast<Outcome>(found.count(0, static_cast<std::int64_t>(Outcome::failed)));
  });
  return head;
}

StoredRecording decode_recording(std::string_view payload) {
  StoredRecording recording;
  recording.payload = payload;
  const auto default_phases = [&] {
    if (recording.phases.empty())
      std::ranges::transform(field::phases_of_version_1, std::back_inserter(recording.phases), phase_named);
  };
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::recording::rank)
      recording.rank = found.count(0, std::numeric_limits<int>::max());
    if (found.number == field::recording::is_about_device) recording.is_about_device = found.flag();
    if (found.number == field::recording::phase) recording.phases.push_back(phase_named(found.bytes()));
    if (found.number == field::recording::report) recording.reports.push_back(decode_report(found.bytes()));
    if (found.number == field::recording::work) recording.work = decode_work(found.bytes());
    if (found.number == field::recording::load) {
      default_phases();
      decode_load(PackedNumbers(found.bytes()), recording.phases, recording.load);
    }
  });
  return recording;
}

CollectiveBatch decode_collectives(std::string_view payload) {
  CollectiveBatch batch;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::collectives::series) batch.series.push_back(decode_series(found.bytes()));
    if (found.number == field::collectives::ends) decode_ends(PackedNumbers(found.bytes()), batch);
    if (found.number != field::collectives::ops) return;
    for (PackedNumbers numbers(found.bytes()); !numbers.empty();) {
      batch.ops.push_back(
          {.series = numbers.next_index(batch.series.size()),
           .serial = numbers.next(),
           .duration = numbers.next(),
           .wait = numbers.next(),
           .waited_for = static_cast<std::int32_t>(numbers.next(0, std::int64_t{1} << 31) - 1)});
    }
  });
  return batch;
}

bool holds_collectives(std::string_view payload) {
  try {
    const std::optional<protobuf::Field> first = protobuf::Reader(payload).next_field();
    return first && first->number == field::collectives::series;
  } catch (const protobuf::Malformed& error) {
    refuse_corrupt(error.what());
  }
}

}  // namespace ada::batch
