#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/io/budget.hpp"
#include "core/text/text_buffer.hpp"
#include "sinks/output/report_files.hpp"
#include "sinks/output/report_options.hpp"
#include "stages/model/recording.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada {

// Consecutive rows in report order, after filtering. May be empty.
struct RowBatch {
  std::span<const Row> rows;
  bool is_first;  // no row came before
};

// A sink's scratch space for one batch.
struct Piece {
  TextBuffer text;
  TextBuffer compressed;
  std::uint32_t crc = 0;  // of `text`, for gzip
};

// Writes one report.
class Sink {
 public:
  virtual ~Sink() = default;

  // Runs in parallel, for several batches at once.
  virtual void format(RowBatch /*batch*/, Piece& /*piece*/) const {}
  // Serial, in report order, with what format() made of the batch.
  virtual void take(RowBatch /*batch*/, Piece& /*piece*/) {}
  // For a report that shows Recording::timeline: the sink for its rows, which are filtered but not
  // attributed. They all come before the recording's own. Nothing finishes that sink but this one.
  virtual Sink* timeline_sink() { return nullptr; }

  virtual void finish(const Profile& profile, const Ranking& ranking) = 0;

  std::string_view stage = "report";  // what a profile of ada-pa calls take()
};

// A report that needs no rows, and is written once the recording is analysed. By default it writes nothing.
class FinalSink : public Sink {
 public:
  explicit FinalSink(std::function<void(const Profile&)> write = {}) : write_(std::move(write)) {}

  void finish(const Profile& profile, const Ranking& /*ranking*/) override {
    if (write_) write_(profile);
  }

 private:
  std::function<void(const Profile&)> write_;
};

// What a sink is made with. It outlives the sink.
struct ReportContext {
  const Recording& recording;
  const ReportOptions& options;
  const Filter& filter;
  std::string title;  // for people: "sn0.log, rank 3, dump 0"
  ReportFiles& files;
  std::vector<std::string>& warnings;
  std::optional<int> rank;
  Budget budget;

  // A reporter that has nothing to write says why, but only to a user who named it.
  void warn_if_named(std::string_view reporter, std::string warning) const {
    if (std::ranges::count(options.reporters, reporter) > 0) warnings.push_back(std::move(warning));
  }
};

enum class Rows : std::uint8_t {
  none,        // the totals are enough
  plain,       // with times, op and event
  attributed,  // with self time, owner and so on, which costs a second pass
};

struct Reporter {
  std::string_view name;
  std::unique_ptr<Sink> (*make)(const ReportContext&);
  Rows rows = Rows::none;
  bool needs_sketches = false;

  // A reader may leave these out if no report needs them.
  bool needs_arguments = false;
  bool needs_links_and_counters = false;
  bool needs_task_labels = false;
  bool needs_vendor_table = false;
};

}  // namespace ada
