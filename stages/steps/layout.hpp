#pragma once

#include "grammars/steps/columns.hpp"
#include "stages/steps/assembler.hpp"

namespace ada::step {

// Turns steps into the rows of layout A or B. The first step fixes the columns.
class Layout {
 public:
  Layout(char letter, const PointNames& point_names, Problems& problems)
      : is_layout_b_(letter == 'b'), point_names_(point_names), problems_(problems) {}

  // Valid until the next call.
  const Cells& row_of(const Step& step);

  // These two need an earlier call of row_of().
  [[nodiscard]] const Columns& columns() const { return *columns_; }
  // Of all steps but the first, which holds the warm-up.
  [[nodiscard]] Cells average() const;

 private:
  struct Reduce {
    std::string name;
    Count start;
    Count end;
  };

  std::vector<Reduce> reduces_of(const Step& step);
  [[nodiscard]] std::string name_of(const Record& start, std::size_t index) const;
  void fix_columns(std::span<const Reduce> reduces);

  bool is_layout_b_;
  const PointNames& point_names_;
  Problems& problems_;
  std::optional<Columns> columns_;
  std::map<std::string, Interval> reduce_columns_;
  Cells row_;
  Cells sums_;
  std::int64_t steps_ = 0;
};

}  // namespace ada::step
