#pragma once

#include <sqlite3.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "tests/support/files.hpp"

namespace ada::test {

// The rows of a query as texts, with NULL as the empty text.
inline Rows query_database(const Path& file, const std::string& sql) {
  sqlite3* opened = nullptr;
  sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
  Rows rows;
  const auto add_row = [](void* target, int count, char** values, char** /*names*/) {
    Strings& row = static_cast<Rows*>(target)->emplace_back();
    for (int i = 0; i < count; ++i) row.emplace_back(values[i] == nullptr ? "" : values[i]);
    return 0;
  };
  if (sqlite3_exec(opened, sql.c_str(), add_row, &rows, nullptr) != SQLITE_OK)
    throw std::runtime_error(sqlite3_errmsg(opened));
  return rows;
}

}  // namespace ada::test
