#pragma once

#include "core/model/problems.hpp"

namespace ada::step::problems {

inline constexpr ProblemKind partial_record{"partial_record",
                                            "the trace was cut in the middle of a record, which is skipped"};
inline constexpr ProblemKind unfinished_step{"unfinished_step",
                                             "records after the end of the last step are skipped"};
inline constexpr ProblemKind lost_ends{"lost_ends", "steps are skipped, because their end record is missing"};
inline constexpr ProblemKind incomplete_steps{
    "incomplete_steps", "steps are skipped, because their forward, backward or end point is missing or 0"};
inline constexpr ProblemKind unpaired_points{
    "unpaired_points", "points of reduces are skipped, because their start or end is missing"};
inline constexpr ProblemKind late_reduces{
    "late_reduces", "reduces are skipped. The table has columns only for the reduces of the first step"};
inline constexpr ProblemKind unplaced_spans{
    "unplaced_spans", "phases or reduces have impossible times. They appear only in the step table"};
inline constexpr ProblemKind damaged_point_names{
    "damaged_point_names", "some ops have no name, because a point file beside the trace is damaged"};

}  // namespace ada::step::problems
