#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/shared_names.hpp"
#include "core/time/time.hpp"
#include "grammars/common/framing.hpp"
#include "grammars/ge/labels.hpp"

// The lines of a GE host profiling log: docs/reference/ge-log.md.
namespace ada::ge {

enum class Mark : std::uint8_t {
  start,
  end,
  instant,
  header,    // `time` holds the number of records declared
  overflow,  // `time` holds the number of records kept
  end_marker,
  signs,  // comes before the items of a line that may be damaged, and of each part of a line that was cut
  piece,  // stands for the next of Parsed::pieces, until a PieceJoiner replaces it
  name_too_long
};

// What tells whether a line is damaged. The signs of a line's parts add up.
struct DamageSigns {
  bool has_full_record : 1;
  bool has_record : 1;
  bool has_stray_mark : 1;  // `\] +(Start|End)`, or `\d{19}.*\[`
  bool has_full_time : 1;
  bool has_bracket : 1;
  bool ends_line : 1;

  void add(DamageSigns later);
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
  StreamId stream;
  Mark mark;
  bool full_time;  // 19 digits, as GE prints
  DamageSigns signs;
};
static_assert(sizeof(Record) == 32);

// The text from one of mpirun's tags to the next, or to the end of the line.
struct Piece {
  std::string_view tag;  // with its time stamp; empty if the piece began in an earlier block
  std::string_view text;
  bool ends_line = false;
  bool follows_other_text = false;  // its line in the log begins with text that has no tag
  std::size_t place = 0;            // where it belongs in Parsed::other_text
};

// Its views are of the block's text.
struct Parsed {
  std::vector<Record> records;
  std::vector<Piece> pieces;
  std::vector<std::string_view> processes;  // the labels of the streams from `first_process` on
  std::uint32_t newlines = 0;
  bool keeps_other_text = false;
  std::string other_text;  // all that is not GE's

  void keep(std::string_view text) {
    if (keeps_other_text) other_text += text;
  }

  StreamId stream_of(const Label& label) {
    if (label.stream != first_process) return label.stream;
    if (processes.empty() || processes.back() != label.process) processes.push_back(label.process);
    return first_process + static_cast<StreamId>(processes.size() - 1);
  }
};

// Replaces the content of `parsed`. Most lines take a fast path; tests turn it off to compare the results.
enum class FastPath : std::uint8_t { on, off };
void parse(Block block, SharedNames& keys, Parsed& parsed, FastPath fast_path = FastPath::on);

// Cuts after the last newline, or within a line if it is very long or the writer has paused.
Cut cut(std::string_view pending, Flow flow);

// Where an unfinished line can be cut without cutting an item; 0 if it should wait.
std::size_t cut_in_line(std::string_view line, Flow flow);

struct KeyParts {
  std::string_view op;     // empty if nameless
  std::string_view owner;  // `op` without "_in_N]", or empty if it has no such ending
  std::string_view event;
};
KeyParts split_key(std::string_view key);

}  // namespace ada::ge
