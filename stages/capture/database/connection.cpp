#include "stages/capture/database/connection.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <span>
#include <utility>

#include "core/model/limits.hpp"

namespace ada::capture {
namespace {

void collect(sqlite3_context* context, int count, sqlite3_value** values) {
  std::vector<std::int64_t>& cells = **static_cast<std::vector<std::int64_t>**>(sqlite3_user_data(context));
  try {
    for (sqlite3_value* value : std::span(values, static_cast<std::size_t>(count))) {
      const std::int64_t number = sqlite3_value_int64(value);
      cells.push_back(number == 0 && sqlite3_value_type(value) == SQLITE_NULL ? Database::null : number);
    }
  } catch (const std::bad_alloc&) {
    cells.clear();
    sqlite3_result_error_nomem(context);
  }
}

}  // namespace

std::optional<std::int64_t> Database::Row::number(int column) const {
  if (sqlite3_column_type(statement, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement, column);
}

std::string Database::Row::text(int column) const {
  const auto* cell = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
  return std::string(std::string_view(cell == nullptr ? "" : cell).substr(0, limits::name_length.most));
}

Database::Database(std::shared_ptr<const DatabaseFile> file)
    : file_(std::move(file)), connection_(file_->connect()) {
  sqlite3* opened = connection_.get();
  sqlite3_create_function(opened, "collect", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                          static_cast<void*>(collected_.get()), nullptr, collect,
                          [](sqlite3_context* /*context*/) {});
  // Tables are read once from front to back, so a cache gains nothing. The first setting lets SQLite read
  // what there is of a file that was cut.
  sqlite3_exec(opened, "pragma writable_schema = on; pragma trusted_schema = off; pragma cache_size = -128",
               nullptr, nullptr, nullptr);
}

Database::Statement Database::prepare(const std::string& query) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &statement, nullptr) != SQLITE_OK) ++faults_;
  return {statement, sqlite3_finalize};
}

bool Database::step(const Statement& statement) {
  const int status = statement ? sqlite3_step(statement.get()) : SQLITE_DONE;
  file_->check_temporary_files(status);
  if (status != SQLITE_ROW && status != SQLITE_DONE) ++faults_;
  return status == SQLITE_ROW;
}

void Database::fetch(const std::string& query, std::vector<std::int64_t>& cells) {
  *collected_ = &cells;
  step(prepare(query));
}

std::optional<std::int64_t> Database::number(const std::string& query) {
  const Statement statement = prepare(query);
  return step(statement) ? Row{statement.get()}.number(0) : std::nullopt;
}

void Database::for_each_row(const std::string& query, const std::function<void(Row)>& use) {
  for (const Statement statement = prepare(query); step(statement);) use({statement.get()});
}

std::string Database::text_of(std::int64_t id) {
  if (id == null) return {};
  if (!text_query_) text_query_ = prepare("select value from STRING_IDS where id = ?");
  sqlite3_reset(text_query_->get());
  constexpr int most_rows_searched = 10'000;
  if (*text_query_ &&
      sqlite3_stmt_status(text_query_->get(), SQLITE_STMTSTATUS_FULLSCAN_STEP, 0) > most_rows_searched)
    give_texts_a_key();
  sqlite3_bind_int64(text_query_->get(), 1, id);
  const std::string text = step(*text_query_) ? Row{text_query_->get()}.text(0) : "";
  return text == "N/A" ? "" : text;
}

// Some exports leave STRING_IDS without one, so that each look-up reads the table. It is copied row by row,
// so that what comes before a damaged page is kept.
void Database::give_texts_a_key() {
  step(prepare("create temp table keyed_texts(id integer primary key, value)"));
  step(prepare("begin"));
  const Statement add = prepare("insert or ignore into temp.keyed_texts values (?, ?)");
  for (const Statement rows = prepare("select id, value from STRING_IDS where id not null");
       add && step(rows);) {
    sqlite3_reset(add.get());
    sqlite3_bind_int64(add.get(), 1, sqlite3_column_int64(rows.get(), 0));
    sqlite3_bind_value(add.get(), 2, sqlite3_column_value(rows.get(), 1));
    step(add);
  }
  text_query_ = prepare("select value from temp.keyed_texts where id = ?");
}

std::vector<std::string> Database::columns_of(std::string_view table) {
  constexpr std::string_view query = "select c.name from sqlite_master t, pragma_table_info(t.name) c";
  std::vector<std::string> names;
  for_each_row(fmt::format("{} where t.type = 'table' and t.name = '{}'", query, table),
               [&](Row row) { names.push_back(row.text(0)); });
  return names;
}

std::int64_t Database::take_faults() { return std::exchange(faults_, 0); }

}  // namespace ada::capture
