#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// A capture that is written task by task, as a kernel table and as a timeline. Times are microseconds.
class MadeRun {
 public:
  struct Task {
    std::string type;
    int start;
    int duration;
    int step = 0;  // 0 for none
    int stream = 1;
    std::string shapes;
    int launch = -1;  // by default the start

    [[nodiscard]] bool communicates() const { return type.starts_with("hcom_"); }
  };

  void add(const Task& task) { tasks.push_back(task); }

  void host_span(const std::string& name, int start, int duration) {
    events_.push_back(span(name, 1, 1, start, duration));
    events_.back()["cat"] = "cpu_op";
  }

  // Gives the capture's folder.
  Path write(bool with_timeline) {
    std::string table =
        "Step Id,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data "
        "Types,Input Formats,Output Shapes,Output Data Types,Output Formats\n";
    if (tasks.front().step == 0) table.erase(0, table.find(',') + 1);
    for (const auto& [pid, name] : {std::pair(1, "Python"), {2, "Ascend Hardware"}, {3, "Communication"}})
      events_.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", pid}, {"args", {{"name", name}}}});
    events_.push_back({{"ph", "M"},
                       {"name", "thread_name"},
                       {"pid", 3},
                       {"tid", 0},
                       {"args", {{"name", "Group 0 Communication"}}}});
    for (int id = 1; const Task& task : tasks) {
      const std::string name = task.communicates() ? fmt::format("{}_1_{}_1", task.type, id) : task.type;
      table += fmt::format("{}{},{},{},{},{},{},\"{}\",FLOAT,ND,,FLOAT,ND\n",
                           task.step == 0 ? "" : fmt::format("{},", task.step), task.stream, name, task.type,
                           task.communicates() ? "HCCL" : "AI_CORE", origin + task.start, task.duration,
                           task.shapes);
      add_events(task, name, id++);
    }
    const Path output = folder_ / "a_ascend_pt/ASCEND_PROFILER_OUTPUT";
    write_file(output / "kernel_details.csv", table);
    if (with_timeline) write_file(output / "trace_view.json", events_.dump());
    return output.parent_path();
  }

  std::vector<Task> tasks;

 private:
  static constexpr int origin = 1'000'001;

  static Json span(const std::string& name, int pid, int tid, int start, int duration) {
    return {{"ph", "X"},  {"name", name},         {"pid", pid},
            {"tid", tid}, {"ts", origin + start}, {"dur", duration}};
  }

  void add_events(const Task& task, const std::string& name, int id) {
    const int pid = task.communicates() ? 3 : 2;
    const int tid = task.communicates() ? 0 : task.stream;
    events_.push_back(span(name, pid, tid, task.start, task.duration));
    events_.back()["args"] = {{"Task Type", "AI_CORE"}};
    const int launch = task.launch < 0 ? task.start : task.launch;
    events_.push_back({{"ph", "s"},
                       {"cat", "HostToDevice"},
                       {"name", "launch"},
                       {"id", id},
                       {"pid", 1},
                       {"tid", 1},
                       {"ts", origin + launch}});
    events_.push_back({{"ph", "f"},
                       {"cat", "HostToDevice"},
                       {"name", "launch"},
                       {"id", id},
                       {"pid", pid},
                       {"tid", tid},
                       {"ts", origin + task.start}});
  }

  Scratch folder_;
  Json events_ = Json::array();
};

}  // namespace ada::test
