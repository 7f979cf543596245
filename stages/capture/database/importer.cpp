#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "stages/capture/database/rows.hpp"
#include "stages/capture/importers.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind damaged_database{
    "damaged_database",
    "parts of the database cannot be read. It is truncated or corrupt. The rest is reported.", Loss::both};

constexpr std::int64_t rows_in_a_block = 8192;

// As SQL: the first of its names that the table has, or else null.
std::string selected(std::string_view column, const std::vector<std::string>& present) {
  for (const auto part : std::views::split(column, '|')) {
    const std::string_view name(part.begin(), part.end());
    const std::string_view operand = name.substr(name.find('(') + 1);
    if (std::ranges::count(present, operand.substr(0, operand.find_first_of("*)"))) > 0)
      return std::string(name);
  }
  return "null";
}

// A batch is a range of one table's rows. Each has a connection of its own, so that SQLite decodes rows on
// all cores.
class DatabaseImporter : public Importer {
 public:
  DatabaseImporter(const ImportTarget& target, DatabaseOpener open) : target_(target), open_(open) {}

  void begin_file(const std::filesystem::path& path) override {
    file_ = open_(path, target_.space.budget().temp_dir);
    planner_.emplace(file_);
    if (!is_of_profiler()) return;
    readers_.push_back(make_timeline_rows(names_.emplace(file_), target_));
    if (KernelDetails* table = KernelDetails::begin(target_))
      readers_.push_back(make_detail_rows(*names_, *table, target_));
    for (const auto& reader : readers_) {
      for (TableScan& scan : reader->scans()) add_scan(std::move(scan));
    }
  }

  [[nodiscard]] bool plans_batches() const override { return true; }

  bool plan(Batch& any_batch) override {
    auto& batch = static_cast<CellBatch&>(any_batch);
    for (; scan_ < scans_.size(); ++scan_, next_row_ = -forever) {
      const std::optional<std::int64_t> first = planner_->number(
          fmt::format("select min(rowid) from {} where rowid >= {}", scans_[scan_].table, next_row_));
      if (!first || *first > forever - rows_in_a_block) continue;
      batch.scan = scan_;
      batch.first_row = *first;
      next_row_ = *first + rows_in_a_block;
      return true;
    }
    return false;
  }

  Cut cut(std::string_view /*pending*/, Flow /*flow*/) override { return {}; }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    return std::make_unique<CellBatch>(file_);
  }

  void parse(Block /*block*/, Batch& any_batch) const override {
    auto& batch = static_cast<CellBatch&>(any_batch);
    const TableScan& scan = scans_[batch.scan];
    batch.cells.clear();
    batch.database.fetch(
        fmt::format("select collect({}) from {} where rowid >= {} and rowid < {} and {}", scan.columns,
                    scan.table, batch.first_row, batch.first_row + rows_in_a_block, scan.condition),
        batch.cells);
  }

  void take(Batch& any_batch) override {
    auto& batch = static_cast<CellBatch&>(any_batch);
    const TableScan& scan = scans_[batch.scan];
    for (TableScan::Cells rest = batch.cells; !rest.empty(); rest = rest.subspan(scan.width)) scan.take(rest);
    faults_ += batch.database.take_faults();
  }

  void finish() override {
    if (readers_.empty()) return;
    for (const auto& reader : readers_) reader->finish();
    faults_ += planner_->take_faults() + names_->take_faults() + (file_->is_cut() ? 1 : 0);
    target_.recording.problems.add(damaged_database, 0, std::min<std::int64_t>(faults_, 1));
    target_.recording.is_cut = target_.recording.is_cut || faults_ > 0;
  }

 private:
  struct CellBatch : Batch {
    explicit CellBatch(std::shared_ptr<const DatabaseFile> file) : database(std::move(file)) {}

    Database database;
    std::size_t scan = 0;
    std::int64_t first_row = 0;
    std::vector<std::int64_t> cells;
  };

  bool is_of_profiler() {
    const auto has = [this](std::string_view table) { return planner_->has_table(table); };
    if (has("STRING_IDS") && (has("TASK") || has("CANN_API") || has("PYTORCH_API"))) return true;
    refusal.emplace(planner_->take_faults() > 0 ? "this is no SQLite database, or it is damaged"
                                                : "this database is no profiler's timeline: it lacks "
                                                  "STRING_IDS with TASK, CANN_API or PYTORCH_API",
                    "Name the capture's folder, its ascend_pytorch_profiler*.db or an msprof_*.db.");
    return false;
  }

  // An empty table may be absent.
  void add_scan(TableScan scan) {
    const std::vector<std::string> present = planner_->columns_of(scan.table);
    if (present.empty()) return;
    std::vector<std::string> columns;
    for (const auto column : std::views::split(scan.columns, ' '))
      columns.push_back(selected({column.begin(), column.end()}, present));
    scan.columns = fmt::format("{}", fmt::join(columns, ", "));
    scan.width = columns.size();
    scans_.push_back(std::move(scan));
  }

  ImportTarget target_;
  DatabaseOpener open_;
  std::shared_ptr<const DatabaseFile> file_;

  // For plan(), which runs beside take().
  std::optional<Database> planner_;
  std::size_t scan_ = 0;
  std::int64_t next_row_ = -forever;

  std::optional<Database> names_;
  std::vector<std::unique_ptr<TableReader>> readers_;
  std::vector<TableScan> scans_;  // with their columns as SQL
  std::int64_t faults_ = 0;
};

}  // namespace

std::unique_ptr<Importer> make_database_importer(const ImportTarget& target, DatabaseOpener open) {
  return std::make_unique<DatabaseImporter>(target, open);
}

}  // namespace ada::capture
