#pragma once

#include <string>

#include "core/model/error.hpp"
#include "core/model/problems.hpp"
#include "core/text/text.hpp"
#include "grammars/capture/raw/layouts.hpp"

namespace ada::capture::raw {

// These are about files. Their loss depends on the file: see file_problem().
inline constexpr ProblemKind missing_files{"missing_files",
                                           "files that this capture must have are missing or empty"};
inline constexpr ProblemKind lost_slices{
    "lost_slices",
    "slices of raw data are missing; the profiler deletes the oldest when it reaches its storage limit"};
inline constexpr ProblemKind wrong_file_size{"wrong_file_size",
                                             "files do not have the size that their .done files state"};
inline constexpr ProblemKind cut_records{"cut_records",
                                         "files begin or end in the middle of a record, which is skipped"};
inline constexpr ProblemKind damaged_records{
    "damaged_records",
    "records are skipped, because they are damaged or their time lies outside the capture"};

inline constexpr ProblemKind unfinished_run{
    "unfinished_capture",
    "the profiler did not stop, so its last records are missing; the process may have been killed",
    Loss::both};
inline constexpr ProblemKind lost_logs{"lost_logs", "the device's log has gaps, so tasks are missing",
                                       Loss::device};
inline constexpr ProblemKind unpaired_records{
    "unpaired_records", "tasks or calls are skipped, because their start or their end is missing"};
inline constexpr ProblemKind unknown_kernels{
    "unknown_kernels", "kernels are skipped, because the host's record of them is missing", Loss::both};
inline constexpr ProblemKind unknown_names{
    "unknown_names", "names are missing from the capture's dictionaries, and are shown as numbers"};
inline constexpr ProblemKind unjoined_records{"unjoined_records",
                                              "records lack the record that belongs to them in another file"};

// Tasks are known by the host's records too, so the device's figures depend on some of the host's files.
constexpr Loss loss_of(Content content) {
  using enum Content;
  switch (content) {
    case logs:
    case aicpu_parts:
    case aicpu_groups:
      return Loss::device;
    case calls:
    case tracks:
    case contexts:
    case type_names:
    case stream_width:
    case graph_streams:
      return Loss::both;
    case torch_ops:
    case queue_marks:
    case python_events:
    case pauses:
      return Loss::host;
    default:
      return Loss::none;
  }
}

// `what` says what is wrong with the file.
inline Problem file_problem(const ProblemKind& kind, std::int64_t count, Content content,
                            std::string_view file, std::string_view what) {
  return {&kind, count, 0, loss_of(content), {std::string(file).append(" ").append(what)}};
}

// For a join, which knows only the kind of file.
inline Problem file_problem(const ProblemKind& kind, std::int64_t count, Content content,
                            std::string_view what) {
  return file_problem(kind, count, content, layout_of(content).name, what);
}

// For records that the file of this content should have, and that other files show.
inline Problem lacking(Content content, std::int64_t count, std::string_view noun) {
  return file_problem(unjoined_records, count, content, "lacks " + counted(count, noun));
}

// For raw data that is not read here, whole or in part.
inline ContentError needs_export(const std::string& reason) {
  return ContentError(
      reason,
      "Export it on a machine with CANN, by torch_npu.profiler.profiler.analyse(DIR) or msprof "
      "--export=on --output=DIR, and run ada-pa on the result.");
}

}  // namespace ada::capture::raw
