#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// What an analysis has to say, in a form that the terminal, --json and the web page each can show.
namespace ada {

struct Finding {
  std::string key;   // its kind, for programs
  std::string text;  // a sentence that holds the figure
  double figure;     // a share of 1, unless the docs say otherwise for this key
};

struct Table {
  enum class Unit : std::uint8_t { text, count, time, share };  // a time is Nanos; a share is of 1
  struct Column {
    std::string key;  // in JSON, where a time is in microseconds
    std::string title;
    Unit unit;
  };
  using Cell = std::variant<std::monostate, std::string, std::int64_t, double>;

  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;  // the most telling first, as the terminal shows only --top
};

// Lines over a common axis, such as phases over steps.
struct Chart {
  struct Line {
    std::string name;
    std::vector<double> values;
  };

  std::string title;
  std::string axis;  // "step"
  std::string unit;  // "ms"
  std::vector<std::string> labels;
  std::vector<Line> lines;
};

struct Notes {
  std::vector<Finding> findings;
  std::vector<Table> tables;
  std::vector<Chart> charts;
  bool replaces_owners = false;  // the tables say where the time went, better than the ranking would
};

}  // namespace ada
