#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "core/io/file.hpp"
#include "grammars/steps/columns.hpp"

namespace ada::step {

// A row for each step, and their average. All but the latest rows are in a temporary file.
class StepTable {
 public:
  StepTable(Columns columns, std::filesystem::path temp_dir)
      : columns_(std::move(columns)), temp_dir_(std::move(temp_dir)) {}

  void add(const Cells& row);
  void set_average(Cells row) { average_ = std::move(row); }

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  // From 1 to size(); 0 is the average.
  [[nodiscard]] Cells row(std::int64_t number) const;

 private:
  Columns columns_;
  std::filesystem::path temp_dir_;
  std::optional<File> file_;
  std::size_t cells_in_file_ = 0;
  Cells latest_;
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

// Dump::details.
struct Details {
  Origin origin;
  std::shared_ptr<const StepTable> table;
};

}  // namespace ada::step
