#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/time/time.hpp"
#include "grammars/common/framing.hpp"

// MindSpore's cpu_op_execute_timestamp_<id>.txt: docs/reference/cpu-ops.md.
namespace ada::cpu_op {

struct Call {
  Nanos start = 0;
  Nanos end = 0;
  double milliseconds = 0;  // as written, which is finer than a nanosecond
  std::int64_t thread = 0;
};

// An operator's line, or the part of it that lies in one block.
struct Line {
  std::string_view name;  // empty if the line is damaged
  std::size_t runs = 0;   // how many of Parsed::runs are its own
  std::int64_t damaged_runs = 0;
  std::uint64_t number = 0;  // within the block, from 0
};

struct Parsed {
  std::vector<Line> lines;
  std::vector<Call> runs;
  std::uint64_t newlines = 0;
};

// Replaces the content of `parsed`, which then refers to `text`.
void parse(std::string_view text, Parsed& parsed);

// Cuts after the last line or, as a line has no bound, after its last call, and then repeats its start.
Cut cut(std::string_view pending);

// Whether the text begins as such a file does.
bool begins_with_operator(std::string_view text);

// MatMul-op32 and MatMul, for Default/fc-Dense/MatMul-op32.
std::string_view short_name(std::string_view full_name);
std::string_view type_name(std::string_view full_name);

}  // namespace ada::cpu_op
