#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/shared_names.hpp"
#include "core/model/time.hpp"
#include "grammars/common/framing.hpp"

// The lines of a GE host profiling log: docs/ge-log.md.
namespace ada::ge {

enum class Mark : std::uint8_t {
  start,
  end,
  instant,
  header,    // `time` holds the number of records declared
  overflow,  // `time` holds the number of records kept
  end_marker,
  signs,  // comes before the items of a line that may be damaged, and of each piece of a line that was cut
  name_too_long
};

inline constexpr std::int32_t no_rank = -1;

// What tells whether a line is damaged. The signs of a line's pieces add up.
struct LineSigns {
  bool has_full_record : 1;
  bool has_record : 1;
  bool has_stray_mark : 1;  // `\] +(Start|End)`, or `\d{19}.*\[`
  bool has_full_time : 1;
  bool has_bracket : 1;
  bool ends_line : 1;

  void add(LineSigns later);
  // A dump that has had a full time refuses records with short ones.
  [[nodiscard]] bool is_damaged(bool needs_full_times) const {
    return has_stray_mark && !(needs_full_times ? has_full_record : has_record);
  }
};

struct Record {
  Nanos time;
  std::int64_t thread;
  SharedNames::Id key;  // of the text "op event"
  std::uint32_t line;   // within the block, from 0
  std::int32_t rank;
  Mark mark;
  bool full_time;  // 19 digits, as GE prints
  LineSigns signs;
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
