#include <algorithm>
#include <optional>
#include <vector>

#include "sinks/reporters.hpp"
#include "sinks/tables/database.hpp"
#include "sinks/tables/ops_csv.hpp"
#include "sinks/tables/sqlite_kernels.hpp"
#include "sinks/tables/summary_csv.hpp"

namespace ada {
namespace {

// Rows hold ids, so that a long name is stored once. The views put the texts back.
constexpr const char* span_schema = R"(
CREATE TABLE dump (title TEXT, format TEXT, rank INTEGER, origin_ns INTEGER);
CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, process TEXT, thread INTEGER, title TEXT, side TEXT);
CREATE TABLE kinds (id INTEGER PRIMARY KEY, event TEXT, phase TEXT, detail TEXT, data_types TEXT,
  limiting_pipe TEXT);
CREATE TABLE arguments (kind INTEGER, name TEXT, value TEXT);
CREATE TABLE span_rows (track INTEGER, step INTEGER, kind INTEGER, op INTEGER, relative_start_ns INTEGER,
  duration_ns INTEGER, owner INTEGER, depth INTEGER, self_ns INTEGER);
CREATE TABLE timeline_rows (track INTEGER, kind INTEGER, op INTEGER, relative_start_ns INTEGER,
  duration_ns INTEGER);

CREATE VIEW spans AS
SELECT t.process AS track, t.thread, r.depth, op.name AS op, owner.name AS owner, k.event, k.phase,
  (SELECT origin_ns FROM dump) + r.relative_start_ns AS start_ns, r.duration_ns, r.self_ns, k.detail,
  r.relative_start_ns, (SELECT rank FROM dump) AS rank, r.step, k.data_types, k.limiting_pipe, t.title, t.side,
  r.kind
FROM span_rows r LEFT JOIN tracks t ON t.id = r.track LEFT JOIN kinds k ON k.id = r.kind
  LEFT JOIN names op ON op.id = r.op LEFT JOIN names owner ON owner.id = r.owner;

CREATE VIEW timeline AS
SELECT t.process AS track, t.thread, op.name AS op, k.event, k.phase,
  (SELECT origin_ns FROM dump) + r.relative_start_ns AS start_ns, r.duration_ns, k.detail,
  r.relative_start_ns, (SELECT rank FROM dump) AS rank, t.title, t.side, r.kind
FROM timeline_rows r LEFT JOIN tracks t ON t.id = r.track LEFT JOIN kinds k ON k.id = r.kind
  LEFT JOIN names op ON op.id = r.op;
)";

// The tables that the rows of a recording and of its timeline both refer to.
class ReferredTables {
 public:
  explicit ReferredTables(DatabaseWriter& database)
      : names_(database.inserter("names", 2)),
        tracks_(database.inserter("tracks", 5)),
        kinds_(database.inserter("kinds", 6)),
        arguments_(database.inserter("arguments", 3)) {}

  // Each returns the new row's id, which is never 0.
  std::uint32_t add_name(std::string_view name) {
    names_.insert(++name_count_, name);
    return name_count_;
  }

  std::uint32_t add_track(const Track& track) {
    tracks_.insert(++track_count_, track.process, track.thread, track.title,
                   std::string_view(track.on_device ? "device" : "host"));
    return track_count_;
  }

  std::uint32_t add_kind(const SpanKind& kind, const Catalog& catalog) {
    const std::vector<Argument> arguments = catalog.arguments(kind.arguments);
    const auto value_of = [&](std::string_view name) {
      const auto found = std::ranges::find(arguments, name, &Argument::name);
      return found == arguments.end() ? std::string_view() : found->value;
    };
    kinds_.insert(++kind_count_, catalog.events()[kind.event], name_of(catalog.traits(kind.event).phase),
                  catalog.details[kind.detail], value_of(data_types_argument),
                  value_of(limiting_pipe_argument));
    for (const auto& [name, value] : arguments) arguments_.insert(kind_count_, name, value);
    return kind_count_;
  }

 private:
  DatabaseWriter::Inserter names_;
  DatabaseWriter::Inserter tracks_;
  DatabaseWriter::Inserter kinds_;
  DatabaseWriter::Inserter arguments_;
  std::uint32_t name_count_ = 0;
  std::uint32_t track_count_ = 0;
  std::uint32_t kind_count_ = 0;
};

// Writes rows, and what they refer to when it is first needed.
class RowInserter : public Sink {
 public:
  RowInserter(DatabaseWriter& database, ReferredTables& referred, const Catalog& catalog, Nanos origin,
              bool is_timeline)
      : referred_(referred),
        catalog_(catalog),
        origin_(origin),
        is_timeline_(is_timeline),
        rows_(database, is_timeline ? "timeline_rows" : "span_rows", is_timeline ? 5 : 9),
        name_ids_(catalog.ops.size()),
        track_ids_(catalog.tracks.size()),
        kind_ids_(catalog.kinds().size()) {}

  void take(RowBatch batch, Piece& /*piece*/) override {
    for (const Row& row : batch.rows) {
      std::uint32_t& track = track_ids_[row.track];
      if (track == 0) track = referred_.add_track(catalog_.tracks[row.track]);
      std::uint32_t& kind = kind_ids_[row.kind];
      if (kind == 0) kind = referred_.add_kind(catalog_.kinds()[row.kind], catalog_);
      const std::uint32_t op = name_id(row.op);
      if (is_timeline_) {
        rows_.insert({track, kind, op, row.start - origin_, row.duration()});
      } else {
        const std::int64_t step = catalog_.place(row.place).step;
        rows_.insert({track, step < 0 ? BulkInserter::null : step, kind, op, row.start - origin_,
                      row.duration(), name_id(row.owner), row.depth, row.self});
      }
    }
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override { rows_.finish(); }

 private:
  std::uint32_t name_id(NameId op) {
    if (name_ids_[op] == 0) name_ids_[op] = referred_.add_name(catalog_.ops[op]);
    return name_ids_[op];
  }

  ReferredTables& referred_;
  const Catalog& catalog_;
  Nanos origin_;
  bool is_timeline_;
  BulkInserter rows_;
  // The database's ids, by the catalog's.
  std::vector<std::uint32_t> name_ids_;
  std::vector<std::uint32_t> track_ids_;
  std::vector<std::uint32_t> kind_ids_;
};

DatabaseWriter open_database(const ReportContext& context) {
  const std::string name = context.files.name("profile", ".sqlite");
  DatabaseWriter database(context.files.open(name).draft(), context.files.folder() / name);
  database.execute(span_schema);
  database.inserter("dump", 4).insert(context.title, context.recording.format,
                                      std::optional<std::int64_t>(context.rank), context.filter.origin());
  return database;
}

// One database with a recording's spans, its timeline and all its tables.
class SqliteSink : public Sink {
 public:
  explicit SqliteSink(const ReportContext& context)
      : recording_(context.recording),
        filter_(context.filter),
        database_(open_database(context)),
        referred_(database_),
        spans_(database_, referred_, *recording_.catalog, context.filter.origin(), false) {
    if (recording_.timeline)
      timeline_.emplace(database_, referred_, *recording_.timeline->catalog, context.filter.origin(), true);
  }

  Sink* timeline_sink() override { return timeline_ ? &*timeline_ : nullptr; }
  void take(RowBatch batch, Piece& piece) override { spans_.take(batch, piece); }

  void finish(const Profile& profile, const Ranking& ranking) override {
    spans_.finish(profile, ranking);
    if (timeline_) timeline_->finish(profile, ranking);
    add_kernels_view(recording_, filter_, database_);
    database_.add_table(ops_table(profile));
    database_.add_table(summary_table(profile));
    for (const Table& table : recording_.notes.tables) database_.add_table(table);
    for (const Table& table : recording_.notes.file_tables) database_.add_table(table);
    database_.finish();
  }

 private:
  const Recording& recording_;
  const Filter& filter_;
  DatabaseWriter database_;
  ReferredTables referred_;
  RowInserter spans_;
  std::optional<RowInserter> timeline_;
};

}  // namespace

std::unique_ptr<Sink> make_sqlite_sink(const ReportContext& context) {
  return std::make_unique<SqliteSink>(context);
}

}  // namespace ada
