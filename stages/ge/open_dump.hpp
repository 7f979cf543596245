#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "grammars/ge/log.hpp"
#include "stages/ge/catalog_builder.hpp"
#include "stages/ge/pairer.hpp"
#include "stages/model/reader.hpp"

namespace ada::ge {

// One stream's records from the opening of a dump to its close. A second header in between means a restart
// or a second process; each header starts a part, and the next end marker decides whether parts are dumps.
class OpenDump {
 public:
  OpenDump(SortSpace& space, std::optional<int> rank, std::string process = "")
      : space_(space), rank_(rank), process_(std::move(process)) {}

  // Takes a stretch of Starts, Ends and instants. `first_line` is the number of the block's first line.
  void add_records(std::span<const Record> records, std::uint64_t first_line, const Keys& keys);
  void add_header(std::int64_t declared, std::uint64_t line);
  void add_overflow(std::int64_t kept) { part_->kept = kept; }
  // Counts the line if its signs show damage.
  void check_line(DamageSigns signs, std::uint64_t line);

  // Returns whether it closes the dump.
  bool add_end_marker();
  // Hands over one dump or, after a restart, several.
  void close(const RecordingHandler& handle);

  [[nodiscard]] std::optional<int> rank() const { return rank_; }
  [[nodiscard]] const Recording& latest_part() const { return part_->dump; }

 private:
  struct Part {
    Recording dump;
    std::uint64_t first_line;
    std::int64_t headers = 0;
    std::int64_t end_markers = 0;
    std::int64_t damaged_lines = 0;
    std::optional<std::int64_t> kept;  // by GE, if it dropped records
  };

  void start_part(std::uint64_t line);
  void add_record(const Record& record, std::uint64_t line, CatalogBuilder::KeyInfo info);
  void add_end(const Record& end, std::uint64_t line, CatalogBuilder::KeyInfo info);
  [[nodiscard]] bool latest_part_is_whole() const;
  void join_parts();
  void count_problems(Part& part) const;

  SortSpace& space_;
  std::optional<int> rank_;
  std::string process_;
  CatalogBuilder names_;
  Pairer pairer_;
  std::vector<std::unique_ptr<Part>> parts_;
  Part* part_ = nullptr;  // the latest
  bool has_full_times_ = false;
  std::uint64_t last_damaged_line_ = 0;
};

}  // namespace ada::ge
