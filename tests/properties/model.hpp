#pragma once

#include <map>

#include "tests/properties/rough_log.hpp"

// The rules of docs/ as plainly as they can be stated: all in memory, and quadratic where that is clearer.
namespace ada::test::model {

struct Span {
  Nanos start = 0;
  Nanos end = 0;
  std::size_t end_position = 0;  // in the file
  int thread = 0;
  std::string logged_op;
  std::string event;

  std::string op;  // attributed
  std::string owner;
  Nanos self = 0;

  [[nodiscard]] bool on_device() const { return event == "[Compute]"; }
  [[nodiscard]] int track() const { return on_device() ? -1 : thread; }
  [[nodiscard]] Nanos duration() const { return end - start; }
  [[nodiscard]] bool contains(const Span& other) const {
    return track() == other.track() && start <= other.start && other.end <= end;
  }
};

struct Recording {
  std::optional<int> rank;
  int number = 0;
  std::optional<std::int64_t> declared;
  std::int64_t records = 0;
  std::map<std::string, std::int64_t> problems;
  std::vector<Span> spans;  // in report order
};

// By rank, then by number.
std::vector<Recording> dumps_of(const RoughLog& log);

// Orders paired spans, and fills in op, owner and self.
void interpret(std::vector<Span>& spans);

}  // namespace ada::test::model
