#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "core/io/spill_array.hpp"
#include "grammars/steps/columns.hpp"
#include "stages/reduce/analysis.hpp"

namespace ada::step {

// A row for each step, and their average.
class StepTable {
 public:
  StepTable(Columns columns, const Budget& budget)
      : columns_(std::move(columns)), cells_(budget.temp_dir, budget.memory / 64) {}

  void add(const Cells& row);
  void set_average(Cells row) { average_ = std::move(row); }

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  // From 1 to size(); 0 is the average.
  [[nodiscard]] Cells row(std::int64_t number) const;

 private:
  Columns columns_;
  SpillArray<Count> cells_;  // row after row
  Cells average_;
  std::int64_t size_ = 0;
};

// What is known of a trace apart from its rows.
struct Origin {
  std::string device;
  std::filesystem::path own_folder;
  bool is_raw = false;
  std::string first_forward_op;  // these two are empty if no file names them
  std::string last_backward_op;
};

// A step trace's typed result. Its notes need no spans, so the reader makes them.
struct Details : Analysis {
  Details(Origin trace, std::shared_ptr<const StepTable> steps)
      : origin(std::move(trace)), table(std::move(steps)) {}

  Origin origin;
  std::shared_ptr<const StepTable> table;
};

}  // namespace ada::step
