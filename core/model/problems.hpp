#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ada {

// Whose records a problem may have lost. Without some of the device's, its idle time is too long. Without
// some of the host's, the cause of idle time is not known.
enum class Loss : std::uint8_t { none = 0, host = 1, device = 2, both = 3 };

// A way in which input can be faulty yet usable. Each format defines its own as constants.
struct ProblemKind {
  std::string_view key;   // in --json
  std::string_view help;  // what it means, and what was done about it
  Loss loss = Loss::none;
};

struct Problem {
  const ProblemKind* kind;
  std::int64_t count;
  std::uint64_t first_line = 0;  // from 1; 0 where the input has no lines
  Loss loss = kind->loss;
  std::vector<std::string> details;  // each names a file and says how much of it is lost

  // The help, and then the first few details.
  [[nodiscard]] std::string text() const;
};

// Counts of problems, in order of first occurrence.
class Problems {
 public:
  // A count of 0 or less adds nothing.
  void add(const ProblemKind& kind, std::uint64_t line, std::int64_t count = 1);
  void add(const Problem& problem);
  void add(const Problems& others);

  [[nodiscard]] bool lost_device_records() const { return has_lost(Loss::device); }
  [[nodiscard]] bool lost_host_records() const { return has_lost(Loss::host); }

  [[nodiscard]] bool empty() const { return problems_.empty(); }
  [[nodiscard]] auto begin() const { return problems_.begin(); }
  [[nodiscard]] auto end() const { return problems_.end(); }

 private:
  [[nodiscard]] bool has_lost(Loss side) const;

  std::vector<Problem> problems_;
};

}  // namespace ada
