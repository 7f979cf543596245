#pragma once

#include <string>

#include "core/model/error.hpp"
#include "core/model/problems.hpp"

namespace ada::capture::raw {

inline constexpr ProblemKind unfinished_run{
    "unfinished_capture",
    "the profiler never stopped, as when its process is killed, so what it had not yet written is missing",
    Loss::both};
inline constexpr ProblemKind lost_slices{
    "lost_slices",
    "slices of raw data are missing, as when the profiler deletes the oldest to save disk space", Loss::both};
inline constexpr ProblemKind cut_records{
    "cut_records", "a file of raw data begins or ends within a record, which is left out", Loss::both};
inline constexpr ProblemKind damaged_records{
    "damaged_records",
    "left out of the raw data, as they lack their magic number, or have an impossible time or kind",
    Loss::both};
inline constexpr ProblemKind lost_logs{
    "lost_logs", "gaps in the device's log, where tasks are missing; their time counts as free",
    Loss::device};
inline constexpr ProblemKind unpaired_records{
    "unpaired_records", "the start or the end of a task or a call is missing, so it is left out", Loss::both};
inline constexpr ProblemKind unknown_kernels{"unknown_kernels",
                                             "tasks ran on a core, but the host's record of them is missing; "
                                             "they have no name, and their time counts as free",
                                             Loss::both};
inline constexpr ProblemKind unknown_names{
    "unknown_names",
    "records whose names are missing from the capture's dictionaries, and are shown as numbers"};

// For raw data that is not read here, whole or in part.
inline ContentError needs_export(const std::string& reason) {
  return ContentError(
      reason,
      "Export it on a machine with CANN, by torch_npu.profiler.profiler.analyse(DIR) or msprof "
      "--export=on --output=DIR, and run ada-pa on the result.");
}

}  // namespace ada::capture::raw
