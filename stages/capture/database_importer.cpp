#include "stages/capture/database_importer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <ranges>

#include "stages/capture/database_rows.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind damaged_database{
    "damaged_database",
    "parts of the database cannot be read, so it was cut or is corrupt; the rest is reported"};

constexpr std::int64_t rows_in_a_block = 8192;

// As SQL: the first of its names that the table has, with any factor, or else null.
std::string selected(std::string_view column, const std::vector<std::string>& present) {
  for (const auto part : std::views::split(column, '|')) {
    const std::string_view name(part.begin(), part.end());
    if (std::ranges::count(present, name.substr(0, name.find('*'))) > 0) return std::string(name);
  }
  return "null";
}

// A block is the number of a scan and a query for some of its rows. Each batch has a connection of its own,
// so that SQLite decodes rows on all cores.
class DatabaseImporter : public Importer {
 public:
  DatabaseImporter(bool details, const Budget& budget, Dump& dump, TimelineEvents& timeline,
                   MemoryLog& memory)
      : details_(details), budget_(budget), dump_(dump), timeline_(timeline), memory_(memory) {}

  void begin_file(const std::filesystem::path& path) override {
    path_ = path;
    planner_.emplace(path);
    if (!is_of_profiler()) return;
    rows_.emplace(names_.emplace(path), details_, budget_, timeline_, memory_, dump_.problems);
    scans_ = rows_->scans();
  }

  [[nodiscard]] bool fetches_rows() const override { return true; }

  std::optional<std::string> next_rows() override {
    for (; scan_ < scans_.size(); ++scan_, selection_.clear()) {
      const DatabaseRows::TableScan& scan = scans_[scan_];
      if (selection_.empty() && !begin_scan(scan)) continue;
      const std::optional<std::int64_t> first =
          planner_->number(fmt::format("select min(rowid) from {} where rowid >= {}", scan.table, next_row_));
      if (!first || *first > forever - rows_in_a_block) continue;
      next_row_ = *first + rows_in_a_block;
      return fmt::format("{} select collect({}) from {} where rowid >= {} and rowid < {} and {}\n", scan_,
                         selection_, scan.table, *first, next_row_, scan.condition);
    }
    return std::nullopt;
  }

  Cut cut(std::string_view pending, Flow /*flow*/) override { return {.length = pending.find('\n') + 1}; }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    return std::make_unique<CellBatch>(path_);
  }

  void parse(Block block, Batch& any_batch) const override {
    auto& batch = static_cast<CellBatch&>(any_batch);
    const char* end = block.text.data() + block.text.size();
    batch.cells.clear();
    batch.database.fetch({std::from_chars(block.text.data(), end, batch.scan).ptr, end}, batch.cells);
  }

  void take(Batch& any_batch) override {
    auto& batch = static_cast<CellBatch&>(any_batch);
    const DatabaseRows::TableScan& scan = scans_[batch.scan];
    for (DatabaseRows::Cells rest = batch.cells; !rest.empty(); rest = rest.subspan(scan.columns.size()))
      ((*rows_).*scan.take)(rest);
    faults_ += batch.database.take_faults();
  }

  void finish() override {
    if (!rows_) return;
    faults_ += planner_->take_faults() + names_->take_faults();
    dump_.problems.add(damaged_database, 0, std::min<std::int64_t>(faults_, 1));
    dump_.is_cut = dump_.is_cut || faults_ > 0;
  }

 private:
  struct CellBatch : Batch {
    explicit CellBatch(const std::filesystem::path& path) : database(path) {}

    Database database;
    std::size_t scan = 0;
    std::vector<std::int64_t> cells;
  };

  bool is_of_profiler() {
    const auto has = [this](std::string_view table) { return !planner_->columns_of(table).empty(); };
    if (has("STRING_IDS") && (has("TASK") || has("CANN_API") || has("PYTORCH_API"))) return true;
    constexpr const char* advice =
        "Name the capture's folder, its ascend_pytorch_profiler*.db or an msprof_*.db.";
    if (planner_->take_faults() > 0) {
      refusal.emplace("this is no SQLite database, or it is damaged or compressed", advice);
    } else {
      refusal.emplace(
          "this database is no profiler's timeline: it lacks STRING_IDS with TASK, CANN_API or PYTORCH_API",
          advice);
    }
    return false;
  }

  // Returns whether the table is there.
  bool begin_scan(const DatabaseRows::TableScan& scan) {
    const std::vector<std::string> present = planner_->columns_of(scan.table);
    if (present.empty()) return false;
    std::vector<std::string> columns;
    columns.reserve(scan.columns.size());
    for (const std::string_view column : scan.columns) columns.push_back(selected(column, present));
    selection_ = fmt::format("{}", fmt::join(columns, ", "));
    next_row_ = -forever;
    return true;
  }

  bool details_;
  const Budget& budget_;
  Dump& dump_;
  TimelineEvents& timeline_;
  MemoryLog& memory_;
  std::filesystem::path path_;

  // For next_rows(), which runs beside take().
  std::optional<Database> planner_;
  std::size_t scan_ = 0;
  std::string selection_;
  std::int64_t next_row_ = 0;

  std::optional<Database> names_;
  std::optional<DatabaseRows> rows_;
  std::vector<DatabaseRows::TableScan> scans_;
  std::int64_t faults_ = 0;
};

}  // namespace

std::unique_ptr<Importer> make_database_importer(bool details, const Budget& budget, Dump& dump,
                                                 TimelineEvents& timeline, MemoryLog& memory) {
  return std::make_unique<DatabaseImporter>(details, budget, dump, timeline, memory);
}

std::optional<int> rank_in_database(const std::filesystem::path& path) {
  try {
    const std::int32_t rank =
        peer_rank(Database(path).number("select rankId from RANK_DEVICE_MAP").value_or(-1));
    return rank < 0 ? std::nullopt : std::optional(rank);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace ada::capture
