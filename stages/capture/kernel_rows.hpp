#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/catalog.hpp"
#include "core/model/problems.hpp"
#include "core/model/shared_names.hpp"
#include "core/model/time.hpp"
#include "grammars/capture/kernel_table.hpp"

// The parallel step of reading a kernel table: a row becomes two times and two ids.
namespace ada::capture {

inline constexpr ProblemKind impossible_counters{"impossible_counters",
                                                 "a kernel's pipe ratios or core time cannot be true, as "
                                                 "with a faulty driver; it is left out of the pipe figures"};

// Sound counters may pass 1 a little, since they and the cycles are read at different instants.
inline constexpr double highest_pipe_ratio = 2;

// Cells that cost time or memory, and are read only if a report shows them.
struct Needs {
  bool names = true;
  bool shapes = true;      // and pipes
  bool arguments = false;  // data types, and the pipe that limits each kernel
  bool links_and_counters = false;
};

// How a span counts in its step.
enum class Part : std::uint8_t {
  computing,
  communication,
  receive,  // communication that is also a pipeline's bubble
  driver,   // runs a communication that has a row of its own
  twin,     // the kernel of a collective that runs on vector cores, which has a row of its own
  gc_pause,
  host
};

Part part_of(std::string_view name, std::string_view core);
constexpr bool communicates(Part part) {
  return part == Part::communication || part == Part::receive || part == Part::twin;
}

// What was run.
struct Work {
  std::string_view type;
  std::string_view core;
  std::string_view shapes;
};

// Where and when, and how it counts.
struct Position {
  std::string_view device;
  std::string_view stream;
  std::string_view step;
  std::string_view model;
  Part part;
  bool has_type;  // of its own, not one taken from its name
};

struct ParsedRow {
  Nanos start;
  Nanos end;
  SharedNames::Id work;
  SharedNames::Id position;
  SharedNames::Id arguments;  // if they are needed
  std::uint32_t name_length;
};

struct ParsedRows {
  std::vector<ParsedRow> rows;
  std::string names;           // one after the other; those of collectives are always kept
  std::vector<double> ratios;  // for each row, one a pipe; negative for no value
  Problems problems;           // lines count within the block, from 1
  std::uint64_t lines = 0;
  std::int64_t left_out = 0;  // of the problems, those that cost a row

  // A number that makes the table unusable. Parsing ends there.
  struct Fault {
    std::uint64_t line;
    Field field;
    std::string text;
  };
  std::optional<Fault> fault;
};

class RowParser {
 public:
  explicit RowParser(Needs needs) : needs_(needs) {}

  // For several blocks at once. Replaces the content of `parsed`.
  void parse(std::string_view text, const Layout& layout, ParsedRows& parsed);

  [[nodiscard]] Work work(SharedNames::Id id) const;
  [[nodiscard]] Position position(SharedNames::Id id) const;
  [[nodiscard]] std::array<Argument, 2> arguments(SharedNames::Id id) const;

  // Those that ParsedRows::ratios is about.
  [[nodiscard]] std::span<const PipeColumn> pipes(const Layout& layout) const;

 private:
  [[nodiscard]] std::size_t wanted_cells(const Layout& layout) const;
  std::string_view add_ratios(const csv::Rows& row, const Layout& layout, Nanos duration,
                              ParsedRows& parsed) const;
  void add_row(const csv::Rows& row, const Layout& layout, std::string& key, ParsedRows& parsed);

  Needs needs_;
  SharedNames works_;
  SharedNames positions_;
  SharedNames arguments_;
};

}  // namespace ada::capture
