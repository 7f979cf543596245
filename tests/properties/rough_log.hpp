#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "core/time/time.hpp"

// A GE log as what its lines mean. The model works from this and the program from its text, so they share
// no parser.
namespace ada::test {

enum class Meaning : std::uint8_t { start, end, instant, header, end_marker, damaged, other_text };

struct Item {
  Meaning meaning = Meaning::other_text;
  std::optional<int> rank;
  Nanos time = 0;
  int thread = 0;
  std::string op;  // with brackets; empty if nameless
  std::string event;
  std::int64_t declared = 0;  // by a header
  unsigned style = 0;         // picks among the spellings of the same meaning

  [[nodiscard]] bool is_record() const { return meaning <= Meaning::instant; }
  [[nodiscard]] bool has_full_time() const { return time >= 1'000'000'000 * second; }
};

struct RoughLog {
  std::vector<Item> items;

  [[nodiscard]] std::string text() const;
  friend std::ostream& operator<<(std::ostream& out, const RoughLog& log) {
    return out << '\n' << log.text();
  }
};

// Harm at any byte, which the model cannot follow: some bytes are lost, and other text takes their place.
struct Tear {
  std::size_t at = 0;  // wraps round
  std::size_t lost = 0;
  std::string text;
  int repeats = 0;

  void apply(std::string& log) const;
  friend std::ostream& operator<<(std::ostream& out, const Tear& tear);
};

}  // namespace ada::test
