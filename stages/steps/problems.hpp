#pragma once

#include "core/model/problems.hpp"

namespace ada::step::problems {

inline constexpr ProblemKind partial_record{"partial_record",
                                            "ignored; the trace ends within a record, so it was cut short"};
inline constexpr ProblemKind unfinished_step{"unfinished_step",
                                             "records after the last step's end are left out"};
inline constexpr ProblemKind lost_ends{"lost_ends", "steps are left out, as their end record is missing"};
inline constexpr ProblemKind incomplete_steps{
    "incomplete_steps", "left out, as their forward, backward or end point is missing or 0"};
inline constexpr ProblemKind unpaired_points{
    "unpaired_points", "left out, as they do not form the start and the end of a reduce"};
inline constexpr ProblemKind late_reduces{
    "late_reduces", "left out, as the first step, which fixes the columns, does not have them"};
inline constexpr ProblemKind unplaced_spans{
    "unplaced_spans",
    "only in the step table, as they end before they start, or a point is 0 or out of range"};
inline constexpr ProblemKind damaged_point_names{
    "damaged_point_names", "some ops are unnamed, as a point file beside the trace is damaged"};

}  // namespace ada::step::problems
