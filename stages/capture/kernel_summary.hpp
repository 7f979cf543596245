#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "stages/attribute/filter.hpp"
#include "stages/capture/kernel_index.hpp"
#include "stages/sort/span_store.hpp"

namespace ada::capture {

struct Durations {
  std::int64_t count = 0;
  Nanos total = 0;
  Nanos min = forever;
  Nanos max = 0;

  void add(Nanos duration) {
    ++count;
    total += duration;
    min = std::min(min, duration);
    max = std::max(max, duration);
  }
};

// A line of op_statistic.csv.
struct TypeTime {
  std::string device;
  std::string model;
  std::string type;
  std::string core;
  Durations durations;
  double share = 0;  // of its device's and model's lines
};

// A line of step_trace_time.csv.
struct StepTime {
  std::string device;
  std::string step;
  Nanos span = 0;
  Nanos computing = 0;
  Nanos communication = 0;
  Nanos overlapped = 0;
  Nanos free = 0;
  Nanos bubble = 0;

  [[nodiscard]] Nanos not_overlapped() const { return communication - overlapped; }
};

// What a table holds, beyond the required columns.
struct Contents {
  bool steps = false;
  bool devices = false;
  bool models = false;
  bool types = false;  // in some row
  bool shapes = false;
  bool pipes = false;
  bool is_from_msprof = false;
};

// A kernel table's Dump::details: what the kernels that the filter keeps reduce to.
struct Summary {
  std::filesystem::path own_folder;  // where reports go without -o
  Contents contents;
  std::vector<TypeTime> types;    // by device and model, then the longest first
  std::vector<StepTime> steps;    // by device, then by start
  std::vector<Durations> groups;  // beside Index::groups
  Durations pauses;
  // From the first kernel to the last: the time in which none runs, and how much of that is in GC pauses.
  Nanos free = 0;
  Nanos free_in_pauses = 0;
};

// The tracks of `spans` are the index's lanes. Pauses that are not on the timeline count in any time window.
void summarise(const SpanStore& spans, const Index& index, const Filter& filter, bool are_pauses_placed,
               Summary& summary);

}  // namespace ada::capture
