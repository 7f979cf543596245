#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/table.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace ada {

// A new SQLite database, filled in one transaction. It has no journal, as its file is a draft that counts
// only once it is whole. Every failure throws an Error.
class DatabaseWriter {
 public:
  // `name` is for messages.
  DatabaseWriter(const std::filesystem::path& draft, std::filesystem::path name);

  // Adds rows to one table. It must not outlive its database.
  class Inserter {
   public:
    // A value for each column.
    template <class... Values>
    void insert(const Values&... values) {
      (bind(values), ...);
      end_row();
    }

    // The value of the next column. Empty text is NULL.
    void bind(std::int64_t number);
    void bind(std::uint32_t number) { bind(std::int64_t{number}); }
    void bind(std::optional<std::int64_t> number);
    void bind(double number);
    void bind(std::string_view text);
    void end_row();

   private:
    friend class DatabaseWriter;
    Inserter(const DatabaseWriter& database, sqlite3_stmt* statement);

    const DatabaseWriter& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    int column_ = 0;
  };

  void execute(const std::string& sql);
  // With several `rows`, the values of them all are bound before end_row().
  Inserter inserter(std::string_view table, std::size_t columns, std::size_t rows = 1);
  // All rows of the columns that have a key, in a table named by its key. Times become microseconds.
  void add_table(const Table& table);
  void finish() { execute("COMMIT"); }

 private:
  void check(int result) const;

  std::filesystem::path name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

// Adds rows of integers to a long table. One statement takes many rows, which halves SQLite's time.
class BulkInserter {
 public:
  static constexpr std::int64_t null = std::numeric_limits<std::int64_t>::min();

  BulkInserter(DatabaseWriter& database, std::string_view table, std::size_t columns);

  // A value for each column.
  void insert(std::initializer_list<std::int64_t> row);
  // After the last row.
  void finish() { write_pending(one_row_, columns_); }

 private:
  static constexpr std::size_t rows_in_statement = 32;

  void write_pending(DatabaseWriter::Inserter& statement, std::size_t its_values);

  std::size_t columns_;
  DatabaseWriter::Inserter one_row_;
  DatabaseWriter::Inserter many_rows_;
  std::vector<std::int64_t> pending_;
};

}  // namespace ada
