#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/model/limits.hpp"
#include "core/model/problems.hpp"
#include "grammars/steps/records.hpp"

namespace ada::step {

// A step that has all its points.
struct Step {
  std::int64_t number = 0;
  std::uint64_t start = 0;
  std::uint64_t forward = 0;
  std::uint64_t backward = 0;
  std::uint64_t end = 0;
  std::vector<Record> reduce_points;  // in file order
};

// Puts one device's records together into steps. Releases differ in the tag that ends a step, so records wait
// until the first step has shown which it is.
class Assembler {
 public:
  using StepHandler = std::function<void(const Step&)>;

  Assembler(bool skips_first_step, Problems& problems, StepHandler handle)
      : skips_next_step_(skips_first_step), problems_(problems), handle_(std::move(handle)) {}

  // Throws a ContentError if it is of another job.
  void add(const Record& record);
  void finish();

 private:
  void choose_end_tag(std::uint64_t tag);
  void take(const Record& record);
  void take_marker(std::uint64_t job);
  void close_step(std::uint64_t end);
  void clear_step();

  bool skips_next_step_;
  Problems& problems_;
  StepHandler handle_;
  std::uint64_t end_tag_ = 0;    // 0 until it is known
  std::vector<Record> waiting_;  // for the end tag to be known
  bool has_seen_forward_ = false;
  std::uint64_t job_ = 0;
  std::optional<std::uint64_t> previous_end_;
  std::int64_t step_records_ = 0;
  Step step_;
};

}  // namespace ada::step
