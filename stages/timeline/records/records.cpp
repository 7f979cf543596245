#include "stages/timeline/records/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/model/limits.hpp"

namespace ada {
namespace {

// A group's planes are numbered after its own thread.
constexpr std::int64_t threads_of_a_group = 1000;

}  // namespace

void KernelCounters::add_ratios(std::span<const double> ratios, Nanos duration) {
  loads.resize(std::max(loads.size(), ratios.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    if (ratios[i] < 0) continue;
    loads[i].busy += ratios[i] * static_cast<double>(duration);
    loads[i].time += static_cast<double>(duration);
  }
}

TimelineRecords::TimelineRecords(SortSpace& space)
    : recording(std::make_unique<Recording>(space, catalog)),
      marks(space),
      long_spans(space),
      launches(space),
      connections(space),
      backward(space),
      enqueues(space),
      dequeues(space),
      host_layers_{SpanStore(space), SpanStore(space), SpanStore(space), SpanStore(space)} {}

// Of equal spans, those that are added later come first.
void TimelineRecords::gather_layers() {
  for (SpanStore& layer : std::views::reverse(host_layers_)) recording->spans.append(std::move(layer));
}

PlaceId TimelineRecords::host_thread(std::int64_t number) {
  return place_of(TimelineThread::on_host(number));
}

PlaceId TimelineRecords::collector_thread(std::int64_t number) {
  return place_of(TimelineThread::of_collector(number));
}

PlaceId TimelineRecords::stream(int device, std::int64_t number) {
  return place_of(TimelineThread::stream(device, number, fmt::format("Stream {}", number)));
}

PlaceId TimelineRecords::group_thread(int device, std::string_view group) {
  const std::string title = fmt::format("Group {} Communication", group);
  TimelineThread thread =
      TimelineThread::of_communication(device, (groups_.intern(title) - 1) * threads_of_a_group, title);
  thread.group = group;
  return place_of(std::move(thread));
}

PlaceId TimelineRecords::plane(PlaceId group_thread, std::int64_t number) {
  TimelineThread thread = threads[group_thread];
  thread.number += 1 + std::clamp<std::int64_t>(number, 0, threads_of_a_group - 2);
  thread.title = fmt::format("Plane {}", number);
  thread.group_thread = group_thread;
  return place_of(std::move(thread));
}

PlaceId TimelineRecords::place_of(TimelineThread thread) {
  const auto [known, is_new] =
      places_.try_emplace({thread.process.device, thread.process.name, thread.number});
  if (is_new) {
    known->second = reserve_thread();
    threads.back() = std::move(thread);
  }
  return known->second;
}

PlaceId TimelineRecords::reserve_thread() {
  threads.emplace_back();
  limits::threads.check(threads.size());
  return static_cast<PlaceId>(threads.size() - 1);
}

KindId TimelineRecords::reserve_kind(PlaceId thread, std::string_view name, SpanLayer layer,
                                     NameId arguments) {
  const NameId op = catalog->ops.intern(name.empty() ? "(nameless)" : name);
  kinds.push_back({.op = op, .owner = op, .arguments = arguments});
  facts.push_back({.thread = thread});
  routes_.push_back({thread, layer, is_mark && is_mark(name)});
  limits::distinct_names.check(kinds.size());
  return static_cast<KindId>(kinds.size() - 1);
}

void TimelineRecords::describe(KindId id, const HostCall& call) {
  facts[id].role = SpanRole::host_call;
  facts[id].call = call.traits;
  facts[id].frame = texts.intern(call.frame);
  if (!call.call.empty()) kinds[id].owner = catalog->ops.intern(call.call);
  kinds[id].event = event(call.category, call.traits.is_sync ? Phase::wait : Phase::other, false);
}

void TimelineRecords::describe(KindId id, const StreamTask& task) {
  using enum StreamTask::Role;
  SpanKind& kind = kinds[id];
  KindFacts& fact = facts[id];
  const TaskWork& work = task.work;
  if (task.role == kernel || task.role == driver) fact.role = SpanRole::kernel;
  if (task.role == graph_start) fact.role = SpanRole::graph_start;
  if (task.role == graph_wait) fact.role = SpanRole::graph_wait;
  fact.task = task.role == driver ? TaskRole::driver : TaskRole::computing;
  fact.has_type = task.has_type;
  fact.is_in_graph = task.is_in_graph;
  fact.predates_profile = task.predates_profile;
  fact.is_replayed = task.is_replayed;
  fact.core = texts.intern(work.core);
  fact.operands = {texts.intern(work.input_types), texts.intern(work.input_formats),
                   texts.intern(work.output_shapes), texts.intern(work.output_types)};
  kind.detail = catalog->details.intern(work.input_shapes);
  if (task.role == kernel || task.has_type) kind.owner = catalog->ops.intern(work.type);
  if (task.role == kernel) {
    kind.event = event(work.core.empty() ? unknown_core : work.core, Phase::compute, true);
  } else {
    kind.event = task.role == copy ? event("copy", Phase::copy, true) : event("task", Phase::other, true);
  }
}

void TimelineRecords::describe(KindId id, const CollectiveCall& collective) {
  KindFacts& fact = facts[id];
  fact.role = SpanRole::collective;
  fact.task = collective.role;
  fact.bytes = collective.bytes;
  fact.core = texts.intern(collective.core);
  fact.is_replayed = collective.is_replayed;
  fact.has_serial_number = collective.has_serial_number;
  fact.is_in_graph = collective.is_in_graph;
  fact.predates_profile = collective.predates_profile;
  kinds[id].owner = catalog->ops.intern(collective.type);
  kinds[id].event = event(collective.core, Phase::communication, true);
}

void TimelineRecords::describe(KindId id, const CollectivePart& part) {
  facts[id].role = SpanRole::collective_part;
  facts[id].part = part.role;
  facts[id].peer = part.peer;
  kinds[id].event = event("collective part", Phase::other, true);
}

void TimelineRecords::describe(KindId id, const OtherSpan& span) {
  if (span.role == OtherSpan::Role::gc_pause) facts[id].role = SpanRole::gc_pause;
  if (span.role == OtherSpan::Role::vendors_computing) facts[id].role = SpanRole::vendors_computing;
  const bool on_device = threads[facts[id].thread].process.device.has_value();
  kinds[id].event = event(on_device ? "on device" : "on host", Phase::other, on_device);
}

std::uint32_t TimelineRecords::add_counter(ProcessName process, std::string name) {
  counters.emplace_back(std::move(process), std::move(name));
  limits::threads.check(counters.size());
  return static_cast<std::uint32_t>(counters.size() - 1);
}

NameId TimelineRecords::event(std::string_view name, Phase phase, bool on_device) const {
  return catalog->add_event(name, [&](std::string_view /*name*/) { return EventTraits{phase, on_device}; });
}

}  // namespace ada
