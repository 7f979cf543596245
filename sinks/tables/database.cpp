#include "sinks/tables/database.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <cerrno>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "core/model/error.hpp"
#include "core/text/text.hpp"

namespace ada {
namespace {

std::string sql_name(std::string_view name) {
  return '"' + boost::replace_all_copy(valid_utf8(name), "\"", "\"\"") + '"';
}

std::string_view sql_type(Table::Unit unit) {
  if (unit == Table::Unit::text) return "TEXT";
  return unit == Table::Unit::count || unit == Table::Unit::bytes ? "INTEGER" : "REAL";
}

void bind_cell(DatabaseWriter::Inserter& row, const Table::Cell& cell, bool is_time) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    is_time ? row.bind(to_micros(*integer)) : row.bind(*integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    row.bind(is_time ? *real / microsecond : *real);
  } else {
    const auto* text = std::get_if<std::string>(&cell);
    row.bind(text == nullptr ? std::string_view() : *text);
  }
}

}  // namespace

DatabaseWriter::DatabaseWriter(const std::filesystem::path& draft, std::filesystem::path name)
    : name_(std::move(name)), connection_(nullptr, sqlite3_close_v2) {
  // The draft has a lock already, which on NFS would block SQLite's. A relative path could be taken for a
  // URI.
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(std::filesystem::absolute(draft).c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
  connection_.reset(connection);
  check(result);
  execute("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
}

void DatabaseWriter::execute(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

DatabaseWriter::Inserter DatabaseWriter::inserter(std::string_view table, std::size_t columns,
                                                  std::size_t rows) {
  const std::string row = fmt::format("({})", fmt::join(std::string(columns, '?'), ","));
  const std::string sql =
      fmt::format("INSERT INTO {} VALUES {}", sql_name(table), fmt::join(std::vector(rows, row), ","));
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  return {*this, statement};
}

void DatabaseWriter::add_table(const Table& table) {
  std::vector<std::string> columns;
  for (const Table::Column& column : table.columns) {
    if (!column.key.empty())
      columns.push_back(fmt::format("{} {}", sql_name(column.key), sql_type(column.unit)));
  }
  if (columns.empty()) return;
  execute(fmt::format("CREATE TABLE {} ({})", sql_name(table.key), fmt::join(columns, ", ")));
  Inserter rows = inserter(table.key, columns.size());
  table.for_each_row([&](const Table::Cells& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!table.columns[i].key.empty()) bind_cell(rows, row[i], table.columns[i].unit == Table::Unit::time);
    }
    rows.end_row();
  });
}

void DatabaseWriter::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_DONE) return;
  if (result == SQLITE_NOMEM) throw std::bad_alloc();
  if (result == SQLITE_FULL) throw file_error("write", name_, ENOSPC);
  int cause = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
  if (cause != 0) throw file_error("write", name_, cause);
  throw Error(fmt::format("cannot write {}: {}", name_.string(), sqlite3_errmsg(connection_.get())));
}

DatabaseWriter::Inserter::Inserter(const DatabaseWriter& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_finalize) {}

void DatabaseWriter::Inserter::bind(std::int64_t number) {
  sqlite3_bind_int64(statement_.get(), ++column_, number);
}

void DatabaseWriter::Inserter::bind(std::optional<std::int64_t> number) {
  number ? bind(*number) : bind(std::string_view());
}

void DatabaseWriter::Inserter::bind(double number) {
  sqlite3_bind_double(statement_.get(), ++column_, number);
}

void DatabaseWriter::Inserter::bind(std::string_view text) {
  if (text.empty()) {
    sqlite3_bind_null(statement_.get(), ++column_);
    return;
  }
  const std::string valid = valid_utf8(text);
  database_.check(sqlite3_bind_text64(statement_.get(), ++column_, valid.data(), valid.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

void DatabaseWriter::Inserter::end_row() {
  column_ = 0;
  database_.check(sqlite3_step(statement_.get()));
  sqlite3_reset(statement_.get());
}

BulkInserter::BulkInserter(DatabaseWriter& database, std::string_view table, std::size_t columns)
    : columns_(columns),
      one_row_(database.inserter(table, columns)),
      many_rows_(database.inserter(table, columns, rows_in_statement)) {}

void BulkInserter::insert(std::initializer_list<std::int64_t> row) {
  pending_.insert(pending_.end(), row);
  if (pending_.size() == columns_ * rows_in_statement) write_pending(many_rows_, pending_.size());
}

void BulkInserter::write_pending(DatabaseWriter::Inserter& statement, std::size_t its_values) {
  for (std::size_t first = 0; first < pending_.size(); first += its_values) {
    for (const std::int64_t value : std::span(pending_).subspan(first, its_values))
      statement.bind(value == null ? std::nullopt : std::optional(value));
    statement.end_row();
  }
  pending_.clear();
}

}  // namespace ada
