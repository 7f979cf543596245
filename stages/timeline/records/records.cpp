#include "stages/timeline/records/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/model/limits.hpp"
#include "grammars/common/csv.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/model/find_or_add.hpp"
#include "stages/model/shared_keys.hpp"

namespace ada {
namespace {

// A group's planes are numbered after its own thread.
constexpr std::int64_t threads_of_a_group = 1000;

}  // namespace

void KernelCounters::add_ratios(std::span<const double> ratios, Nanos duration) {
  loads.resize(std::max(loads.size(), ratios.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) loads[i].add(ratios[i], duration);
}

std::string user_frames_of(std::string_view stack) {
  std::string key;
  std::set<std::string_view> files;
  while (!stack.empty()) {
    const std::string_view written = stack.substr(0, stack.find(';'));
    stack.remove_prefix(std::min(stack.size(), written.size() + 1));
    const std::string_view frame = csv::trimmed(written).substr(0, limits::name_length.most);
    if (!torch::is_user_frame(frame)) continue;
    if (key.empty()) keys::append_text(key, frame);
    files.insert(torch::file_of_frame(frame));
  }
  for (const std::string_view file : files) keys::append_text(key, file);
  return key;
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

std::string_view TimelineRecords::add_user_frames(std::string_view frames) {
  const std::string_view innermost = frames.empty() ? frames : keys::next_text(frames);
  while (!frames.empty()) user_files.emplace(keys::next_text(frames));
  return innermost;
}

PlaceId TimelineRecords::group_thread(int device, std::string_view group) {
  const std::string title = fmt::format("Group {} Communication", group);
  const ProcessName process{device, "communication"};
  return place_of({process, (groups_.intern(title) - 1) * threads_of_a_group, title, false});
}

PlaceId TimelineRecords::plane(PlaceId group_thread, std::int64_t number) {
  TimelineThread thread = threads[group_thread];
  thread.number += 1 + std::clamp<std::int64_t>(number, 0, threads_of_a_group - 2);
  thread.title = fmt::format("Plane {}", number);
  thread.group_thread = group_thread;
  return place_of(thread);
}

PlaceId TimelineRecords::place_of(const TimelineThread& thread) {
  return find_or_add(places_, {thread.process.device, thread.process.name, thread.number},
                     [&] { return reserve_thread(thread); });
}

PlaceId TimelineRecords::reserve_thread(const TimelineThread& thread) {
  threads.push_back(thread);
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
  SpanKind& kind = kinds[id];
  KindFacts& fact = facts[id];
  const TaskWork& work = task.work;
  const bool computes = task.role == SpanRole::kernel && !work.is_driver;
  fact.role = task.role;
  fact.task = work.is_driver ? TaskRole::driver : TaskRole::computing;
  fact.has_type = task.has_type;
  fact.launch = task.launch;
  fact.core = texts.intern(work.core);
  fact.operands = {texts.intern(work.input_types), texts.intern(work.input_formats),
                   texts.intern(work.output_shapes), texts.intern(work.output_types)};
  kind.detail = catalog->details.intern(work.input_shapes);
  if (computes || task.has_type) kind.owner = catalog->ops.intern(work.type);
  if (computes) {
    kind.event = event(work.core.empty() ? unknown_core : work.core, Phase::compute, true);
  } else {
    kind.event =
        task.role == SpanRole::copy ? event("copy", Phase::copy, true) : event("task", Phase::other, true);
  }
}

void TimelineRecords::describe(KindId id, const CollectiveCall& collective) {
  KindFacts& fact = facts[id];
  fact.role = SpanRole::collective;
  fact.task = collective.role;
  fact.bytes = collective.bytes;
  fact.core = texts.intern(collective.core);
  fact.launch = collective.launch;
  fact.name_start = texts.intern(collective.numbered_name.start);
  fact.serial = collective.numbered_name.serial;
  fact.name_end = texts.intern(collective.numbered_name.end);
  fact.group = texts.intern(collective.group);
  kinds[id].owner = catalog->ops.intern(collective.type);
  kinds[id].event = event(collective.core, Phase::communication, true);
}

void TimelineRecords::describe(KindId id, const CollectivePart& part) {
  facts[id].role = SpanRole::collective_part;
  facts[id].part = part.action;
  facts[id].peer = part.peer;
  kinds[id].event = event("collective part", Phase::other, true);
}

void TimelineRecords::describe(KindId id, const OtherSpan& span) {
  facts[id].role = span.role;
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
