#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The labels that launchers put before a process's text: docs/reference/ge-log.md.
namespace ada::ge {

// Whose text a line is. Each stream has its own dumps. A rank's standard output has the rank as its id.
using StreamId = std::int32_t;
inline constexpr StreamId unlabelled = -1;
inline constexpr StreamId first_stderr = 1'000'000;  // plus the rank
inline constexpr StreamId first_process = 2 * first_stderr;

constexpr std::optional<int> rank_of(StreamId stream) {
  if (stream == unlabelled || stream >= first_process) return std::nullopt;
  return stream % first_stderr;
}

// No label is looked for further into a line.
inline constexpr std::size_t longest_label = 512;

struct Label {
  StreamId stream = unlabelled;  // `first_process` for any process
  std::string_view process;      // "Worker pid=12"
  std::size_t end = 0;           // where the process's own text begins
  bool is_tag = false;           // mpirun's, which may be followed by more on the line
  bool follows_other_text = false;
};

// The label at the start of a line, after any time stamps, containers' prefixes and colour codes.
Label leading_label(std::string_view line);

// The same, or else the first label that comes before any CR, any tag and any of GE's text.
Label find_label(std::string_view line);

// A text that leading_label() reads as this label.
std::string text_of(const Label& label);

// mpirun tags each chunk that it reads from a rank, so a tag may stand anywhere in a line.
struct Tag {
  std::string_view text;  // with its time stamp
  StreamId stream;

  [[nodiscard]] const char* end() const { return text.data() + text.size(); }
};

std::optional<Tag> find_tag(std::string_view text);

}  // namespace ada::ge
