#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/table.hpp"
#include "core/time/time.hpp"

// What an analysis has to say, in a form that the terminal, --json and the web page each can show.
namespace ada {

struct Finding {
  std::string key;     // its kind, for programs
  std::string text;    // sentences that hold the figure
  double figure;       // a share of 1, unless the docs say otherwise for this key
  std::string action;  // what to change; empty if the evidence supports nothing

  // The time of a device's breakdown that a finding claims. No other finding claims the same.
  struct Claim {
    Nanos cost = 0;
    Nanos saving = 0;         // the most that the action could save
    std::string saving_text;  // the same in the unit of the text: "2.6 ms per step"
    Nanos example_start = 0;  // a stretch that shows it in the timeline; empty if none is known
    Nanos example_end = 0;
  };
  std::optional<Claim> claim;
};

// The answer to "where did the time go?", which comes before all else.
struct Verdict {
  struct Line {
    Nanos time;
    std::string text;
    bool is_detail = false;  // of the line above
  };

  std::string headline;
  std::vector<Line> lines;
  std::vector<std::string_view> covered;  // the keys of findings that would only say it again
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
  std::optional<Verdict> verdict;  // if the format has a better one than the ranking gives
  std::vector<Finding> findings;
  std::vector<Table> tables;
  std::vector<Table> file_tables;  // only for files, as people are shown the same in another form
  std::vector<Chart> charts;
  bool replaces_owners = false;  // the tables say where the time went, better than the ranking would
};

}  // namespace ada
