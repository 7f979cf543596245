#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/model/analysis.hpp"

namespace ada::cpu_op {

// The runs of an operator, or of all operators of a type. The name lies in the recording's catalog.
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
  Totals() = default;
  explicit Totals(std::vector<Total> all_operators);

  [[nodiscard]] double share(const Total& part) const {
    return milliseconds == 0 ? 0 : part.milliseconds / milliseconds;
  }
  // The headers of both are those of MindSpore's files. This object must outlive the table of operators.
  [[nodiscard]] Table operator_table() const;
  [[nodiscard]] Table type_table() const;

  std::vector<Total> operators;
  std::vector<Total> types;
  double milliseconds = 0;
};

// Applies the filter to the totals of all runs.
class Details : public Analysis {
 public:
  Details(std::string device, std::vector<Total> by_id)
      : id(std::move(device)), operators_(std::move(by_id)) {}

  bool start(const Filter& filter) override;
  void finish(Recording& recording, Profile& profile) override;

  std::string id;  // the device or rank in the file's name
  Totals totals;   // once it has finished

 private:
  std::vector<Total> operators_;  // by their id minus 1
  const Filter* filter_ = nullptr;
};

}  // namespace ada::cpu_op
