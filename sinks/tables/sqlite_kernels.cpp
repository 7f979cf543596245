#include "sinks/tables/sqlite_kernels.hpp"

#include <functional>
#include <string>
#include <vector>

#include "stages/device/analysis.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

constexpr const char* kernel_schema = R"(
CREATE TABLE kernel_kinds (id INTEGER PRIMARY KEY, name TEXT, op_type TEXT, family TEXT, input_shapes TEXT,
  core TEXT);
CREATE TABLE kernel_launchers (id INTEGER PRIMARY KEY, op TEXT, module TEXT, source TEXT, pass TEXT);
CREATE TABLE kernel_rows (kind INTEGER, device INTEGER, stream INTEGER, relative_start_ns INTEGER,
  duration_ns INTEGER, iteration INTEGER, layer INTEGER, launcher INTEGER);

CREATE VIEW kernels AS
SELECT k.name, k.op_type, k.family, k.input_shapes, r.stream,
  (SELECT origin_ns FROM dump) + r.relative_start_ns AS start_ns, r.duration_ns, r.iteration, r.layer,
  l.op, l.module, l.source, l.pass, k.core, r.device
FROM kernel_rows r LEFT JOIN kernel_kinds k ON k.id = r.kind LEFT JOIN kernel_launchers l ON l.id = r.launcher;
)";

std::int64_t null_if_negative(std::int64_t number) { return number < 0 ? BulkInserter::null : number; }

// Finds the iteration or the layer that holds each time. The times must not go down.
template <class Period>
class PeriodCursor {
 public:
  explicit PeriodCursor(const SpillArray<Period>& periods) : periods_(periods) {}

  std::int64_t number_at(Nanos time) {
    while (next_ < periods_.size() && periods_[next_].start <= time) latest_ = periods_[next_++];
    return next_ > 0 && time < std::invoke(&Period::end, latest_) ? latest_.number : BulkInserter::null;
  }

 private:
  const SpillArray<Period>& periods_;
  std::uint64_t next_ = 0;
  Period latest_{};
};

// Writes each kind of kernel when it is first needed.
class KernelKinds {
 public:
  KernelKinds(const TaskIndex& index, DatabaseWriter& database)
      : index_(index),
        rows_(database.inserter("kernel_kinds", 6)),
        is_written_(index.catalog->kinds().size()) {}

  KindId id_of(const DeviceTask& task) {
    if (is_written_[task.kind]) return task.kind;
    is_written_[task.kind] = true;
    const TaskWork work = index_.work_of(task.signature);

    const bool is_collective = communicates(index_.places[task.place].role);
    rows_.insert(task.kind, index_.catalog->ops[index_.catalog->kinds()[task.kind].op], work.type,
                 name_of(is_collective ? structure::Family::communication : structure::family_of(work.type)),
                 work.input_shapes, work.core);
    return task.kind;
  }

 private:
  const TaskIndex& index_;
  DatabaseWriter::Inserter rows_;
  std::vector<bool> is_written_;  // by kind
};

void add_launchers(const TaskLaunchers& launchers, DatabaseWriter& database) {
  DatabaseWriter::Inserter rows = database.inserter("kernel_launchers", 5);
  for (std::uint32_t id = 1; const OwnedTime& launcher : launchers.all)
    rows.insert(id++, launcher.op, launcher.module, launcher.source, launcher.pass);
}

}  // namespace

void add_kernels_view(const Recording& recording, const Filter& filter, DatabaseWriter& database) {
  const auto* analysis = dynamic_cast<const DeviceAnalysis*>(recording.analysis.get());
  if (analysis == nullptr) return;
  database.execute(kernel_schema);
  if (!recording.device_work->structure) return;  // there are no kernels

  const TaskLaunchers* launchers = analysis->timeline ? analysis->timeline->launchers.get() : nullptr;
  if (launchers != nullptr) add_launchers(*launchers, database);
  const structure::Structure& model = *recording.device_work->structure;
  const TaskIndex& index = analysis->index;
  PeriodCursor iterations(*model.iterations);
  PeriodCursor layers(model.layer_times);
  KernelKinds kinds(index, database);
  BulkInserter rows(database, "kernel_rows", 8);
  for (std::uint64_t i = 0; i < analysis->tasks.size(); ++i) {
    const DeviceTask task = analysis->tasks[i];
    const PlaceFacts& place = index.places[task.place];
    // A driver lasts as long as its collective, which has a row of its own.
    if (place.role == TaskRole::driver || !filter.keeps(row_of(task, *index.catalog))) continue;
    const bool is_modelled = index.labels[place.device] == model.device;
    std::int64_t iteration = is_modelled ? iterations.number_at(task.start) : BulkInserter::null;
    if (model.basis == structure::Basis::marks)
      iteration = null_if_negative(index.catalog->places[task.place].step);
    rows.insert({kinds.id_of(task), index.device_of(task.place), null_if_negative(place.stream),
                 task.start - filter.origin(), task.end - task.start, iteration,
                 is_modelled ? layers.number_at(task.start) : BulkInserter::null,
                 launchers == nullptr ? 0 : launchers->of_task[i]});
  }
  rows.finish();
}

}  // namespace ada
