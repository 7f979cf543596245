#include "stages/capture/json/processes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/capture/kernel_names.hpp"
#include "stages/capture/capture_info.hpp"

namespace ada::capture {
namespace {

using chrome_trace::text_or_empty;

Process process_named(std::string_view name) {
  if (name == "Python" || name == "MindSpore") return Process::framework;
  if (name == "CANN") return Process::cann;
  if (name == "Python GC") return Process::gc;
  if (name == "Ascend Hardware") return Process::hardware;
  if (name == "HCCL" || name == "Communication") return Process::communication;
  return name == "Overlap Analysis" ? Process::overlap : Process::other;
}

// Names may come last, and a file that is cut then lacks them. What a process holds tells the same.
void name_lost_processes(chrome_trace::RawTrace& trace) {
  for (const chrome_trace::RawKind& kind : trace.kinds) {
    const std::string_view name = trace.texts[kind.name];
    const std::string_view category = trace.texts[kind.category];
    const bool has_task_type = kind.texts[0] != no_name;
    const auto assume = [&](const char* process) {
      trace.process_names.try_emplace(kind.thread.pid, process);
    };
    if (category == "cpu_op" || category == "python_function") assume("Python");
    if (name.starts_with("AscendCL@") || name.starts_with("Node@")) assume("CANN");
    if (has_task_type) assume("Ascend Hardware");
    if (name == "Computing") assume("Overlap Analysis");
    if (name.starts_with("hcom_") && !has_task_type) {
      assume("HCCL");
      trace.thread_names.try_emplace(kind.thread, "Communication");
    }
  }
}

}  // namespace

Processes::Processes(chrome_trace::RawTrace& trace, int usual_device,
                     const std::function<bool(const chrome_trace::RawKind&)>& is_mstx_range)
    : trace_(trace) {
  if (trace.is_cut) name_lost_processes(trace);
  // By the label "NPU 3", or else by the order of the processes that share a name.
  std::map<std::string_view, int> seen;
  for (const auto& [pid, name] : trace.process_names) {
    const std::string_view label = text_or_empty(trace.process_labels, pid);
    if (process_named(name) >= Process::hardware || label.starts_with("NPU"))
      devices_[pid] = number_between("NPU ", label).value_or(usual_device + seen[name]++);
  }
  for (const chrome_trace::RawKind& kind : trace.kinds) {
    if (is_mstx_range(kind) && !devices_.contains(kind.thread.pid)) with_ranges_.insert(kind.thread.pid);
  }
}

Process Processes::of(std::int64_t pid) const {
  const Process process = process_named(text_or_empty(trace_.process_names, pid));
  return process == Process::other && with_ranges_.contains(pid) ? Process::framework : process;
}

bool Processes::is_group_thread(chrome_trace::ThreadKey thread) const {
  return of(thread.pid) == Process::communication &&
         text_or_empty(trace_.thread_names, thread).find("Communication") != std::string_view::npos;
}

std::string_view Processes::group_of(chrome_trace::ThreadKey thread) const {
  constexpr std::string_view prefix = "Group ";
  std::string_view name = text_or_empty(trace_.thread_names, thread);
  if (!name.starts_with(prefix)) return {};
  name.remove_prefix(prefix.size());
  return name.substr(0, name.rfind(" Communication"));
}

bool Processes::has_ascend_process() const {
  return std::ranges::any_of(trace_.kinds, [this](const chrome_trace::RawKind& kind) {
    const Process process = of(kind.thread.pid);
    return process == Process::framework || process == Process::cann || process == Process::hardware ||
           is_group_thread(kind.thread);
  });
}

std::string_view Processes::profiler() const {
  for (const auto& [pid, name] : trace_.process_names) {
    if (name == "MindSpore") return profilers::mindspore;
  }
  for (const chrome_trace::RawKind& kind : trace_.kinds) {
    if (text_or_empty(trace_.process_names, kind.thread.pid) == "Python" && kind.category != no_name)
      return profilers::torch_npu;
  }
  return {};
}

ProcessName Processes::name_of(std::int64_t pid) const {
  const std::string name(text_or_empty(trace_.process_names, pid));
  const auto device = devices_.find(pid);
  if (device == devices_.end()) return {{}, name.empty() ? fmt::format("Process {}", pid) : name};
  switch (of(pid)) {
    case Process::hardware:
      return {device->second, ""};
    case Process::communication:
      return {device->second, "communication"};
    case Process::overlap:
      return {.device = device->second, .name = "overlap analysis", .is_summary = true};
    default:
      return {device->second, name.empty() ? "(nameless)" : name};
  }
}

// Python and CANN share their threads. At Level0, launches name such a thread under a pid without a name.
TimelineThread Processes::thread_of(chrome_trace::ThreadKey key) const {
  const Process process = of(key.pid);
  if (process == Process::framework || process == Process::cann || !trace_.process_names.contains(key.pid))
    return TimelineThread::on_host(key.tid);
  const std::string_view title = text_or_empty(trace_.thread_names, key);
  return {name_of(key.pid), key.tid, std::string(title), process == Process::other};
}

void Processes::describe_threads(TimelineRecords& timeline) const {
  // A group's planes follow its thread. In 2023 they come before the only such thread.
  std::map<std::int64_t, PlaceId> latest_groups;  // by pid
  for (const auto& [key, place] : trace_.threads) {
    if (is_group_thread(key)) latest_groups.try_emplace(key.pid, place);
  }
  for (const auto& [key, place] : trace_.threads) {
    timeline.threads[place] = thread_of(key);
    if (is_group_thread(key)) latest_groups[key.pid] = place;
    if (const auto group = latest_groups.find(key.pid); group != latest_groups.end())
      timeline.threads[place].group_thread = group->second;
  }
  for (std::size_t id = 0; id < trace_.counter_processes.size(); ++id)
    timeline.counters[id].first = name_of(trace_.counter_processes[id]);
}

}  // namespace ada::capture
