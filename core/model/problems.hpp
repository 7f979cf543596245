#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ada {

// A way in which input can be faulty yet usable. Each format defines its own as constants.
struct ProblemKind {
  std::string_view key;   // in --json
  std::string_view help;  // what it means, and what was done about it
};

struct Problem {
  const ProblemKind* kind;
  std::int64_t count;
  std::uint64_t first_line;  // from 1; 0 where the input has no lines
};

// Counts of problems, in order of first occurrence.
class Problems {
 public:
  // A count of 0 or less adds nothing.
  void add(const ProblemKind& kind, std::uint64_t line, std::int64_t count = 1);
  void add(const Problems& others);

  [[nodiscard]] bool empty() const { return problems_.empty(); }
  [[nodiscard]] auto begin() const { return problems_.begin(); }
  [[nodiscard]] auto end() const { return problems_.end(); }

 private:
  std::vector<Problem> problems_;
};

}  // namespace ada
