#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text/protobuf.hpp"
#include "sinks/batch/fields.hpp"
#include "sinks/batch/state.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada::batch {
namespace {

using protobuf::Writer;

void add_load(Writer& message, const Load& load) {
  Writer numbers(message, field::recording::load);
  for (const auto number : field::load_numbers) numbers.add_element(load.*number);
  for (const Nanos time : load.phases) numbers.add_element(time);
}

void add_names(Writer& message, const Names& names) {
  for (NameId id = 0; id < names.size(); ++id) message.add_bytes(field::recording::name, names[id]);
}

void add_op(Writer& message, const Catalog& catalog, const OpTotals& totals, const Sketch& durations) {
  Writer numbers(message, field::recording::op);
  numbers.add_element(totals.owner);
  numbers.add_element(std::ssize(catalog.ops) + totals.event);
  numbers.add_element(static_cast<std::int64_t>(catalog.traits(totals.event).phase));
  numbers.add_element(is_ranked(catalog, totals.event) ? 1 : 0);
  for (const auto number : field::op_numbers) numbers.add_element(totals.*number);
  for (std::int64_t previous = 0; const Sketch::Bucket bucket : durations.buckets()) {
    const auto number = static_cast<std::int64_t>(bucket.number);
    numbers.add_element(number - std::exchange(previous, number));
    numbers.add_element(static_cast<std::int64_t>(bucket.count));
  }
}

void add_facts(Writer& message, const JobFacts& facts) {
  if (facts.world_size) message.add_varint(field::work::world_size, *facts.world_size);
  if (facts.pipeline_size) message.add_varint(field::work::pipeline_size, *facts.pipeline_size);
  if (facts.ignores_filter) message.add_varint(field::work::ignores_filter, 1);
  for (const JobFacts::Group& group : facts.groups) {
    Writer entry(message, field::work::group);
    entry.add_bytes(field::group::id, group.id);
    entry.add_bytes(field::group::role, group.role);
    Writer members(entry, field::group::members);
    for (const std::int64_t member : group.members) members.add_element(member);
  }
  for (const JobFacts::Traffic& traffic : facts.traffic) {
    Writer entry(message, field::work::traffic);
    entry.add_bytes(field::traffic::group, traffic.group);
    entry.add_bytes(field::traffic::transport, traffic.transport);
    Writer numbers(entry, field::traffic::numbers);
    for (const auto number : field::traffic_numbers) numbers.add_element(traffic.*number);
  }
}

void add_named_times(Writer& message, int number, const NamedTimes& times) {
  for (const auto& [name, time] : times) {
    Writer entry(message, number);
    entry.add_bytes(field::named_time::name, name);
    entry.add_varint(field::named_time::time, time);
  }
}

void add_own_stall(Writer& message, const OwnStall& stall) {
  Writer entry(message, field::work::stall);
  if (stall.iteration) entry.add_varint(field::stall::iteration, *stall.iteration);
  entry.add_bytes(field::stall::call, stall.call);
  entry.add_bytes(field::stall::next_kernel, stall.next_kernel);
  Writer numbers(entry, field::stall::numbers);
  for (const auto number : field::stall_numbers) numbers.add_element(stall.*number);
}

void add_stored_finding(Writer& message, const Finding& finding) {
  Writer entry(message, field::work::finding);
  entry.add_bytes(field::finding::key, finding.key);
  entry.add_bytes(field::finding::text, finding.text);
  entry.add_bytes(field::finding::action, finding.action);
  entry.add_varint(field::finding::cost, finding.claim ? finding.claim->cost : 0);
  entry.add_varint(field::finding::saving, finding.claim ? finding.claim->saving : 0);
}

void add_work(Writer& recording, const RankWork& work) {
  Writer message(recording, field::recording::work);
  message.add_bytes(field::work::level, work.level);
  if (work.start) message.add_varint(field::work::start, *work.start);
  for (const RankStep& step : work.steps) {
    Writer entry(message, field::work::step);
    entry.add_bytes(field::step::name, step.step);
    if (step.host) entry.add_varint(field::step::host, *step.host);
    if (step.exchange > 0) entry.add_varint(field::step::exchange, step.exchange);
    if (step.stall > 0) entry.add_varint(field::step::stall, step.stall);
    Writer times(entry, field::step::times);
    for (const auto time : field::step_times) times.add_element(step.*time);
  }
  add_named_times(message, field::work::free_time, work.free_time);
  add_named_times(message, field::work::part, work.parts);
  for (const OwnStall& stall : work.stalls) add_own_stall(message, stall);
  for (const Finding& finding : work.findings) add_stored_finding(message, finding);
  if (work.lost_records) message.add_varint(field::work::lost_records, 1);
  add_facts(message, work.facts);
}

void add_kernels(Writer& recording, const Amounts& kernels) {
  Writer message(recording, field::recording::kernels);
  for (const auto& [key, amount] : kernels) {
    Writer entry(message, field::kernels::kernel);
    entry.add_bytes(field::kernel::type, key.name);
    entry.add_bytes(field::kernel::shapes, key.detail);
    entry.add_varint(field::kernel::count, amount.count);
    entry.add_varint(field::kernel::total, amount.time);
  }
}

// Few ops have one. Each is its place and its end, less those of the one before.
void add_ends(Writer& message, const CollectiveBatch& batch) {
  Writer numbers(message, field::collectives::ends);
  std::size_t previous_place = 0;
  std::uint64_t previous_end = 0;
  for (std::size_t place = 0; place < batch.ops.size(); ++place) {
    if (batch.ops[place].end == CollectiveBatch::unknown) continue;
    const auto end = static_cast<std::uint64_t>(batch.ops[place].end);
    numbers.add_element(place - std::exchange(previous_place, place));
    numbers.add_element(end - std::exchange(previous_end, end));
  }
}

}  // namespace

std::string encode(const Manifest& manifest) {
  std::string bytes;
  Writer message(bytes);
  message.add_bytes(field::manifest::options, manifest.options);
  message.add_varint(field::manifest::shards, manifest.shards);
  for (const Manifest::Entry& input : manifest.inputs) {
    Writer entry(message, field::manifest::input);
    entry.add_bytes(field::entry::id, input.id);
    entry.add_bytes(field::entry::name, input.name);
    entry.add_varint(field::entry::shard, input.shard);
  }
  for (const std::string& failure : manifest.failures) message.add_bytes(field::manifest::failure, failure);
  return bytes;
}

std::string encode(const Head& head) {
  std::string bytes;
  Writer message(bytes);
  message.add_bytes(field::head::id, head.id);
  message.add_bytes(field::head::options, head.options);
  message.add_bytes(field::head::format, head.format);
  message.add_fixed64(field::head::stamp, head.stamp);
  message.add_varint(field::head::outcome, static_cast<std::int64_t>(head.outcome));
  message.add_bytes(field::head::reason, head.reason);
  message.add_bytes(field::head::program, head.program);
  message.add_bytes(field::head::path, head.path);
  message.add_bytes(field::head::filter, head.filter);
  message.add_varint(field::head::filter_hides_tasks, head.filter_hides_tasks);
  message.add_bytes(field::head::folder, head.folder);
  return bytes;
}

std::string encode(const RecordingFacts& facts, const Profile& profile, const Amounts& kernels) {
  std::string bytes;
  Writer message(bytes);
  if (facts.rank) message.add_varint(field::recording::rank, *facts.rank);
  message.add_varint(field::recording::is_about_device, facts.is_about_device);
  for (const std::string_view name : phase_names) message.add_bytes(field::recording::phase, name);
  add_load(message, facts.load);
  if (facts.work) add_work(message, *facts.work);
  if (!kernels.empty()) add_kernels(message, kernels);
  for (const RecordingFacts::Report& report : facts.reports) {
    Writer entry(message, field::recording::report);
    entry.add_bytes(field::report::name, report.name);
    entry.add_varint(field::report::size, report.size);
    entry.add_fixed64(field::report::sample_hash, report.sample_hash);
  }
  add_names(message, profile.catalog->ops);
  add_names(message, profile.catalog->events());

  std::vector<std::size_t> order(profile.ops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return profile.ops[i].first_index; });
  const Sketch none;
  for (const std::size_t i : order)
    add_op(message, *profile.catalog, profile.ops[i], profile.sketches.empty() ? none : profile.sketches[i]);
  return bytes;
}

std::string encode(const CollectiveBatch& batch) {
  std::string bytes;
  Writer message(bytes);
  for (const CollectiveBatch::Series& series : batch.series) {
    Writer entry(message, field::collectives::series);
    entry.add_bytes(field::series::name, series.name);
    entry.add_bytes(field::series::group, series.group);
    entry.add_bytes(field::series::step, series.step);
    if (series.is_exchange) entry.add_varint(field::series::is_exchange, 1);
    if (series.is_by_order) entry.add_varint(field::series::is_by_order, 1);
  }
  {
    Writer numbers(message, field::collectives::ops);
    for (const CollectiveBatch::Op& op : batch.ops) {
      numbers.add_element(op.series);
      for (const std::int64_t number : {op.serial, op.duration, op.wait, std::int64_t{op.waited_for} + 1})
        numbers.add_element(number);
    }
  }
  add_ends(message, batch);
  return bytes;
}

}  // namespace ada::batch
