#pragma once

#include <string>

namespace ada::test {

// The required columns, as torch_npu and as msprof name them.
inline std::string details_columns() {
  return "Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),Block Dim";
}
inline std::string summary_columns() {
  return "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Task Wait Time(us),Block Dim";
}

// A line under either. Times are microseconds, as text.
inline std::string kernel_row(const std::string& name, const std::string& type, const std::string& core,
                              const std::string& start, const std::string& duration) {
  return name + ',' + type + ',' + core + ',' + start + ',' + duration + ",0,48\n";
}

inline std::string add_row(const std::string& start, const std::string& duration) {
  return kernel_row("Add0", "Add", "AI_CORE", start, duration);
}

}  // namespace ada::test
