#include "core/model/table.hpp"

#include <algorithm>

namespace ada {

Table Table::for_people(std::size_t most) const {
  Table shown{.key = key, .title = title, .rows = std::vector<Cells>(std::min(most, rows.size()))};
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].title.empty()) continue;
    shown.columns.push_back(columns[column]);
    for (std::size_t row = 0; row < shown.rows.size(); ++row) shown.rows[row].push_back(rows[row][column]);
  }
  return shown;
}

}  // namespace ada
