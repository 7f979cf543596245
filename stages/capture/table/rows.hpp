#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/catalog.hpp"
#include "core/model/problems.hpp"
#include "core/model/shared_names.hpp"
#include "core/time/time.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "stages/tasks/read_details.hpp"
#include "stages/tasks/task_index.hpp"

// The parallel step of reading a kernel table: a row becomes two times and two ids.
namespace ada::capture {

struct ParsedRow {
  Nanos start;
  Nanos end;
  SharedNames::Id work;  // `absent` if it is the next of ParsedRows::rare_works
  SharedNames::Id position;
  SharedNames::Id arguments;  // if they are needed
  std::uint32_t name_length;
};

// What a row's name, type, core and operands come to.
struct RowWork {
  SharedNames::Id id;
  TaskRole role;
  bool has_type;
};

struct ParsedRows {
  std::vector<ParsedRow> rows;
  std::string names;           // one after the other; those of collectives are always kept
  std::string rare_works;      // keys that got no id, each behind its length
  std::vector<double> ratios;  // for each row, one a pipe; negative for no value
  std::vector<std::pair<std::size_t, CubeCounters>> cubes;  // of the rows that used the cube
  Problems problems;                                        // lines count within the block, from 1
  std::uint64_t lines = 0;
  std::int64_t left_out = 0;  // of the problems, those that cost a row

  // A number that makes the table unusable. Parsing ends there.
  struct Fault {
    std::uint64_t line;
    Field field;
    std::string text;
  };
  std::optional<Fault> fault;

  // By a hash of the cells as they are written, which spares most rows all other work. These last for a file.
  boost::unordered_flat_map<std::uint64_t, RowWork> known_works;
  boost::unordered_flat_map<std::uint64_t, SharedNames::Id> known_positions;
  std::string scratch;
};

class RowParser {
 public:
  explicit RowParser(ReadDetails details) : details_(details) {}

  // For several blocks at once. Replaces the content of `parsed`.
  void parse(std::string_view text, const Layout& layout, ParsedRows& parsed);

  [[nodiscard]] TaskWork work(SharedNames::Id id) const { return work_in(works_.text(id)); }
  static TaskWork work_in(std::string_view key);
  [[nodiscard]] TaskPosition position(SharedNames::Id id, StepIndex& steps) const;
  [[nodiscard]] std::array<Argument, 2> arguments(SharedNames::Id id) const;

  // Those that ParsedRows::ratios is about.
  [[nodiscard]] std::span<const PipeColumn> pipes(const Layout& layout) const;

 private:
  class ColumnRanges;
  struct KeyColumns;

  [[nodiscard]] std::size_t wanted_cells(const Layout& layout) const;
  std::string_view add_ratios(const csv::Rows& row, const Layout& layout, Nanos duration,
                              ParsedRows& parsed) const;
  RowWork add_work(const csv::Rows& row, const Layout& layout, ParsedRows& parsed);
  SharedNames::Id add_position(const csv::Rows& row, const Layout& layout, RowWork work, ParsedRows& parsed);
  void add_row(const csv::Rows& row, const Layout& layout, const KeyColumns& columns, ParsedRows& parsed);

  ReadDetails details_;
  SharedNames works_;
  SharedNames positions_;
  SharedNames arguments_;
};

}  // namespace ada::capture
