#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/capture/database/file.hpp"

struct sqlite3_stmt;

namespace ada::capture {

inline constexpr std::string_view sqlite_magic{"SQLite format 3\0", 16};

// A read-only connection to a profiler's SQLite file, for one thread at a time. A query that fails gives no
// further rows, and counts as a fault.
class Database {
 public:
  static constexpr std::int64_t null = -1;

  // One row of a query. It is valid until the next.
  struct Row {
    sqlite3_stmt* statement;

    [[nodiscard]] std::optional<std::int64_t> number(int column) const;
    [[nodiscard]] std::string text(int column) const;  // empty for NULL
  };

  explicit Database(std::shared_ptr<const DatabaseFile> file);

  [[nodiscard]] bool is_cut() const { return file_->is_cut(); }

  // `query` selects collect(COLUMN...). That appends the cells of every row, in half the time of stepping
  // through them.
  void fetch(const std::string& query, std::vector<std::int64_t>& cells);

  void for_each_row(const std::string& query, const std::function<void(Row)>& use);
  // The first cell.
  std::optional<std::int64_t> number(const std::string& query);

  // From STRING_IDS. Empty for an unknown id, and for N/A.
  std::string text_of(std::int64_t id);

  // Empty if there is no such table.
  std::vector<std::string> columns_of(std::string_view table);
  bool has_table(std::string_view table) { return !columns_of(table).empty(); }

  // Since it was last asked.
  std::int64_t take_faults();

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement prepare(const std::string& query);
  bool step(const Statement& statement);
  void give_texts_a_key();

  std::shared_ptr<const DatabaseFile> file_;
  DatabaseFile::Connection connection_;
  std::optional<Statement> text_query_;
  std::int64_t faults_ = 0;
  std::unique_ptr<std::vector<std::int64_t>*> collected_ =
      std::make_unique<std::vector<std::int64_t>*>();  // where collect() puts cells
};

}  // namespace ada::capture
