#include "stages/capture/timeline_catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/timeline_names.hpp"
#include "stages/capture/source_lines.hpp"

namespace ada::capture {
namespace {

enum class Process : std::uint8_t { other, python, cann, gc, hardware, communication, overlap };

Process process_named(std::string_view name) {
  if (name == "Python") return Process::python;
  if (name == "CANN") return Process::cann;
  if (name == "Python GC") return Process::gc;
  if (name == "Ascend Hardware") return Process::hardware;
  if (name == "HCCL" || name == "Communication") return Process::communication;
  return name == "Overlap Analysis" ? Process::overlap : Process::other;
}

template <class Map>
std::string_view text_or_empty(const Map& texts, const typename Map::key_type& key) {
  const auto found = texts.find(key);
  return found == texts.end() ? std::string_view() : found->second;
}

// 0 for "Group 0 Communication".
std::string group_in(std::string_view thread_name) {
  if (!thread_name.starts_with("Group ")) return {};
  thread_name.remove_prefix(std::string_view("Group ").size());
  return std::string(thread_name.substr(0, thread_name.rfind(" Communication")));
}

class Classifier {
 public:
  Classifier(TimelineEvents& timeline, std::optional<int> only_device, int usual_device)
      : timeline_(timeline), catalog_(timeline.catalog), source_lines_(timeline.user_files) {
    name_lost_processes();
    number_devices(only_device, usual_device);
  }

  TimelineFacts run() && {
    for (const ThreadKey thread : timeline_.threads) catalog_.places.push_back({track_of(thread)});
    find_groups();
    for (const RawKind& kind : timeline_.kinds) add_kind(kind);
    facts_.has_parts = timeline_.parts.size() > 0;
    add_free_time();
    catalog_.set_kinds(std::move(kinds_));
    catalog_.counters.resize(timeline_.counter_ids.size());
    for (const auto& [key, id] : timeline_.counter_ids)
      catalog_.counters[id] = {process_title(key.first), key.second};
    return std::move(facts_);
  }

 private:
  [[nodiscard]] Process process_of(std::int64_t pid) const {
    return process_named(text_or_empty(timeline_.process_names, pid));
  }

  [[nodiscard]] bool is_group_thread(ThreadKey thread) const {
    return process_of(thread.pid) == Process::communication &&
           text_or_empty(timeline_.thread_names, thread).find("Communication") != std::string_view::npos;
  }

  // Names may come last, and a file that is cut then lacks them. What a process holds tells the same.
  void name_lost_processes() {
    if (!timeline_.is_cut) return;
    for (const RawKind& kind : timeline_.kinds) {
      const ThreadKey thread = timeline_.threads[kind.thread];
      const std::string_view name = timeline_.texts[kind.name];
      const std::string_view category = timeline_.texts[kind.category];
      const auto suppose = [&](const char* process) {
        timeline_.process_names.try_emplace(thread.pid, process);
      };
      if (category == "cpu_op" || category == "python_function") suppose("Python");
      if (name.starts_with("AscendCL@") || name.starts_with("Node@")) suppose("CANN");
      if (kind.task_type != no_name) suppose("Ascend Hardware");
      if (name == "Computing") suppose("Overlap Analysis");
      if (name.starts_with("hcom_") && kind.task_type == no_name) {
        suppose("HCCL");
        timeline_.thread_names.try_emplace(thread, "Communication");
      }
    }
  }

  // By the label "NPU 3", or else by the order of the processes that share a name.
  void number_devices(std::optional<int> only_device, int usual_device) {
    std::map<std::string_view, int> seen;
    std::set<int> hardware;
    for (const auto& [pid, name] : timeline_.process_names) {
      const std::string_view label = text_or_empty(timeline_.process_labels, pid);
      const Process process = process_named(name);
      if (process < Process::hardware && !label.starts_with("NPU")) continue;
      devices_[pid] = number_between("NPU ", label).value_or(usual_device + seen[name]++);
      if (process == Process::hardware) hardware.insert(devices_[pid]);
    }
    if (!only_device || hardware.size() > 1) return;
    for (auto& [pid, device] : devices_) device = *only_device;
  }

  [[nodiscard]] std::string process_title(std::int64_t pid) const {
    const std::string_view name = text_or_empty(timeline_.process_names, pid);
    const auto device = devices_.find(pid);
    if (device == devices_.end()) return name.empty() ? fmt::format("Process {}", pid) : std::string(name);
    switch (process_named(name)) {
      case Process::hardware:
        return fmt::format("NPU {}", device->second);
      case Process::communication:
        return fmt::format("NPU {} communication", device->second);
      case Process::overlap:
        return fmt::format("NPU {} overlap analysis", device->second);
      default:
        return fmt::format("NPU {} {}", device->second, name);
    }
  }

  // Python and CANN share their threads. At Level0, launches name such a thread under a pid without a name.
  TrackId track_of(ThreadKey thread) {
    const Process process = process_of(thread.pid);
    const bool is_host = process == Process::python || process == Process::cann ||
                         !timeline_.process_names.contains(thread.pid);
    const auto device = devices_.find(thread.pid);
    Track track{.process = is_host ? "Host" : process_title(thread.pid),
                .thread = thread.tid,
                .title = std::string(is_host ? "" : text_or_empty(timeline_.thread_names, thread)),
                .on_device = !is_host && device != devices_.end(),
                .nests = is_host || process == Process::other,
                .device = device == devices_.end() ? 0 : device->second};
    if (track.title.empty()) track.title = fmt::format("Thread {}", thread.tid);
    const auto [known, is_new] = tracks_.try_emplace({track.process, track.thread});
    if (is_new) known->second = catalog_.add_track(std::move(track));
    return known->second;
  }

  // A group's planes follow its thread. In 2023 they come before the only such thread.
  void find_groups() {
    facts_.group_threads.resize(timeline_.threads.size());
    std::map<std::int64_t, PlaceId> latest_groups;  // by pid
    for (const auto& [thread, place] : timeline_.thread_ids) {
      if (!is_group_thread(thread)) continue;
      latest_groups.try_emplace(thread.pid, place);
      facts_.group_names[place] = group_in(text_or_empty(timeline_.thread_names, thread));
    }
    for (const auto& [thread, place] : timeline_.thread_ids) {
      if (is_group_thread(thread)) latest_groups[thread.pid] = place;
      const auto group = latest_groups.find(thread.pid);
      facts_.group_threads[place] = group == latest_groups.end() ? place : group->second;
    }
  }

  void add_kind(const RawKind& raw) {
    const ThreadKey thread = timeline_.threads[raw.thread];
    const Process process = process_of(thread.pid);
    const std::string_view name = timeline_.texts[raw.name];
    Kind& kind = kinds_.emplace_back(
        Kind{.op = catalog_.ops.intern(name.empty() ? "(nameless)" : name), .arguments = raw.arguments});
    kind.owner = kind.op;
    KindFacts& facts = facts_.kinds.emplace_back();
    if (process == Process::python || process == Process::cann) {
      describe_host_call(raw, process, kind, facts);
    } else if (process == Process::hardware) {
      describe_task(raw, kind, facts);
    } else if (is_group_thread(thread)) {
      facts.role = SpanRole::collective;
      kind.owner = catalog_.ops.intern(type_from_name(name));
      kind.event = event("HCCL", Phase::communication, true);
      facts_.has_device = true;
    } else {
      if (process == Process::overlap && name == "Computing") facts.role = SpanRole::vendors_computing;
      if (process == Process::gc) facts.role = SpanRole::gc_pause;
      const bool on_device = devices_.contains(thread.pid);
      const std::string_view side = on_device ? "on device" : "on host";
      kind.event =
          event(process == Process::communication ? "collective part" : side, Phase::other, on_device);
    }
  }

  void describe_host_call(const RawKind& raw, Process process, Kind& kind, KindFacts& facts) {
    const std::string_view name = timeline_.texts[raw.name];
    const std::string_view category = process == Process::cann ? "CANN" : timeline_.texts[raw.category];
    const std::string_view call = plain_call(name);
    facts = {.role = SpanRole::host_call,
             .is_sync = process == Process::cann && call.starts_with("aclrtSynchronize"),
             .is_python_function = category == "python_function",
             .loads_data = call.starts_with("enumerate(DataLoader)"),
             .compiles = process == Process::cann && call.find("Compile") != std::string_view::npos};
    (process == Process::cann ? facts_.has_cann : facts_.has_python) = true;
    if (!call.empty()) kind.owner = catalog_.ops.intern(call);
    kind.event = facts.is_sync ? event("CANN sync", Phase::wait, false)
                               : event(category.empty() ? "cpu_op" : category, Phase::other, false);
    const std::string_view frame =
        raw.frame == no_name && facts.is_python_function ? name : timeline_.texts[raw.frame];
    kind.detail = catalog_.details.intern(source_lines_.line_of(frame));
    facts_.has_sources |= kind.detail != no_name;
  }

  void describe_task(const RawKind& raw, Kind& kind, KindFacts& facts) {
    const std::string_view name = timeline_.texts[raw.name];
    const std::string_view type = timeline_.texts[raw.task_type];
    if (part_of(name, {}) == Part::driver) {
      facts.role = SpanRole::driver;
    } else if (raw.is_kernel || is_compute_task(name, type)) {
      facts.role = SpanRole::kernel;
    }
    facts_.has_device = true;
    kind.detail = catalog_.details.intern(timeline_.texts[raw.shapes]);
    // A type such as Other or STARS_COMMON may be of kernels and of other tasks, so only kernels go by it.
    if (facts.role == SpanRole::kernel) {
      kind.event = event(type.empty() || type == "Other" ? unknown_core : type, Phase::compute, true);
      kind.owner =
          catalog_.ops.intern(raw.op_type == no_name ? type_from_name(name) : timeline_.texts[raw.op_type]);
    } else {
      kind.event =
          name == "MEMCPY_ASYNC" ? event("copy", Phase::copy, true) : event("task", Phase::other, true);
    }
  }

  void add_free_time() {
    for (const auto& [pid, device] : devices_) {
      if (process_of(pid) == Process::other || facts_.free_time_places.contains(device)) continue;
      facts_.free_time_places[device] = static_cast<PlaceId>(catalog_.places.size());
      catalog_.places.push_back({catalog_.add_track({.process = fmt::format("NPU {} free time", device),
                                                     .title = "Why it is free",
                                                     .on_device = true,
                                                     .nests = false,
                                                     .device = device})});
    }
    for (std::size_t cause = 0; cause < free_cause_names.size(); ++cause) {
      const NameId op = catalog_.ops.intern(free_cause_names[cause]);
      facts_.free_time_kinds[cause] = static_cast<KindId>(kinds_.size());
      kinds_.push_back({.op = op, .owner = op, .event = event("free", Phase::other, true)});
      facts_.kinds.emplace_back();
    }
  }

  NameId event(std::string_view name, Phase phase, bool on_device) {
    return catalog_.add_event(name, [&](std::string_view /*name*/) { return EventTraits{phase, on_device}; });
  }

  TimelineEvents& timeline_;
  Catalog& catalog_;
  SourceLines source_lines_;
  std::map<std::int64_t, int> devices_;  // by pid
  std::map<std::pair<std::string, std::int64_t>, TrackId> tracks_;
  std::vector<Kind> kinds_;
  TimelineFacts facts_;
};

}  // namespace

TimelineFacts classify(TimelineEvents& timeline, std::optional<int> only_device, int usual_device) {
  return Classifier(timeline, only_device, usual_device).run();
}

}  // namespace ada::capture
