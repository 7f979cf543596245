#pragma once

#include "core/model/problems.hpp"

namespace ada::ge::problems {

inline constexpr ProblemKind missing_records{
    "missing_records", "the header declares more records than follow; the log was cut, or GE dropped some"};
inline constexpr ProblemKind extra_records{"extra_records", "more records follow than the header declares"};
inline constexpr ProblemKind damaged_lines{
    "damaged_lines", "left out; ranks that share a stream tear each other's lines, so give each its own log"};
inline constexpr ProblemKind unpaired_starts{"unpaired_starts", "a Start with no End makes no span"};
inline constexpr ProblemKind unpaired_ends{"unpaired_ends", "an End with no Start makes no span"};
inline constexpr ProblemKind negative_spans{
    "negative_spans", "left out, as they end before they start; the clock probably stepped back"};
inline constexpr ProblemKind torn_spans{
    "torn_spans", "left out, as damage to the log may have joined the halves of different calls"};
inline constexpr ProblemKind no_end_marker{
    "no_end_marker", "the dump stops before \"Profiling dump end\", and is reported as far as it goes"};
inline constexpr ProblemKind interleaved_dumps{
    "interleaved_dumps", "several processes printed at once; they share one report, on their own threads"};
inline constexpr ProblemKind interleaved_without_threads{
    "interleaved_dumps",
    "several processes printed at once, all as thread 0, so the result is unreliable; give each its own log"};

}  // namespace ada::ge::problems
