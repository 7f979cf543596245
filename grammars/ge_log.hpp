#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/shared_names.hpp"
#include "core/time.hpp"
#include "grammars/framing.hpp"

// The lines of a GE host profiling log: docs/ge-log.md.
namespace ada::ge {

enum class Mark : std::uint8_t {
  start,
  end,
  instant,
  header,             // `time` holds the number of records declared
  overflow,           // `time` holds the number of records kept
  end_marker,         //
  damaged,            // the line looks like a record but holds none
  damaged_if_strict,  // it holds only records with short times, which a dump of full times refuses
  name_too_long
};

inline constexpr std::int32_t no_rank = -1;

struct Record {
  Nanos time;
  std::int64_t thread;
  SharedNames::Id key;  // of the text "op event"
  std::uint32_t line;   // within the block, from 0
  std::int32_t rank;
  Mark mark;
  bool full_time;  // 19 digits, as GE prints
};
static_assert(sizeof(Record) == 32);

struct Parsed {
  std::vector<Record> records;
  std::uint32_t newlines = 0;
  bool keeps_other_text = false;
  std::string other_text;  // all that is not GE's
};

// Replaces the content of `parsed`.
void parse(Block block, SharedNames& keys, Parsed& parsed);

// Cuts after the last newline, or within a line if it is very long or the writer has paused.
Cut cut(std::string_view pending, Flow flow);

struct KeyParts {
  std::string_view op;     // empty if nameless
  std::string_view owner;  // `op` without "_in_N]", or empty if it has no such ending
  std::string_view event;
};
KeyParts split_key(std::string_view key);

}  // namespace ada::ge
