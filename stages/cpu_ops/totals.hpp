#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/notes.hpp"

namespace ada::cpu_op {

// Of an operator or a type. The name lies in the dump's catalog.
struct Total {
  std::string_view name;
  std::int64_t runs = 0;
  double milliseconds = 0;
  std::int64_t operators = 1;
  std::int64_t most_runs = 0;  // of one of a type's operators: it stands in for the number of steps

  [[nodiscard]] double average() const { return runs == 0 ? 0 : milliseconds / static_cast<double>(runs); }
};

// The largest first, then by name.
struct Totals {
  explicit Totals(std::vector<Total> all_operators);

  [[nodiscard]] double share(const Total& part) const {
    return milliseconds == 0 ? 0 : part.milliseconds / milliseconds;
  }
  [[nodiscard]] Table type_table() const;

  std::vector<Total> operators;
  std::vector<Total> types;
  double milliseconds = 0;
};

// Dump::details.
struct Details {
  std::string id;  // the device or rank in the file's name
  std::filesystem::path own_folder;
  Totals totals;
};

}  // namespace ada::cpu_op
