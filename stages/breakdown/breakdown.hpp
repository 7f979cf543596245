#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/spill_array.hpp"
#include "core/model/names.hpp"
#include "core/model/notes.hpp"
#include "stages/model/iteration.hpp"
#include "stages/structure/structure.hpp"

// Every instant of a device's time is booked to exactly one row. All outputs read these results, and none
// computes a time of its own.
namespace ada {

// The categories of computing are the names of the kernels' families.
namespace category {
inline constexpr std::string_view transfer = "transfer";
inline constexpr std::string_view wait = "wait";
inline constexpr std::string_view bubble = "bubble";    // waiting in a send or receive
inline constexpr std::string_view unsplit = "unsplit";  // the capture does not tell
inline constexpr std::string_view host = "host";        // the next task was not issued yet, or queued
inline constexpr std::string_view launched = "launched";
inline constexpr std::string_view unlinked = "unlinked";
inline constexpr std::string_view short_gaps = "short_gaps";
inline constexpr std::string_view long_gaps = "long_gaps";
inline constexpr std::string_view stall = "stall";
inline constexpr std::string_view between_requests = "between_requests";

// Such time is no part of the usual iteration.
constexpr bool is_left_out(std::string_view name) { return name == stall || name == between_requests; }
}  // namespace category

struct BreakdownRow {
  int device = 0;
  IterationKind kind = IterationKind::outside;
  TimePart part = TimePart::computing;
  std::string_view category;
  std::string name;  // an op type, a collective, or a source line or else a call; may be empty
  Nanos time = 0;
  std::int64_t iterations = 0;  // of its kind on its device
  std::string finding;          // the key of the finding that claims it, if any does
};

// A wait that is far longer than those of the usual iteration. Its texts are in TimeBreakdown::names.
struct Stall {
  int device = 0;
  StepNumber iteration = no_step;  // in which it begins, if in any
  Nanos start = 0;
  Nanos duration = 0;
  Nanos free = 0;  // with little of this, it was spent waiting for another rank
  // Where the host was for most of its longest gap. These need a timeline.
  NameId call = no_name;
  NameId source = no_name;
  NameId next_kernel = no_name;
  NameId next_shapes = no_name;
  bool is_next_new = false;  // that kernel had not run with those shapes since the capture began
  bool is_in_first_iteration = false;
};

// The whole iterations of one kind. Stalls and waits between requests are left out of all its figures.
struct IterationSummary {
  IterationKind kind = IterationKind::unknown;
  std::int64_t count = 0;
  std::int64_t replayed = 0;
  Nanos total = 0;
  Nanos fastest = 0;
  Iteration median;  // the one in the middle; of two, the longer
  Iteration slowest;
  // Of the median:
  std::vector<structure::PartTime> parts;  // of the model, the longest first; needs layers
  std::int64_t passes = 0;                 // forward ones, if known
  structure::WorkDone work;
  double covered_share = 0;  // of its matmuls' and attentions' time: how much has a formula

  [[nodiscard]] Nanos median_time() const { return median.usual().total(); }
  [[nodiscard]] std::optional<double> tflops() const {
    constexpr double enough_for_a_rate = 0.25;
    if (work.flops <= 0 || median_time() <= 0 || covered_share < enough_for_a_rate) return std::nullopt;
    return work.flops / static_cast<double>(median_time()) / 1e3;
  }
  [[nodiscard]] std::optional<double> of_peak() const {
    if (!work.time_at_peak || !tflops()) return std::nullopt;
    return *work.time_at_peak / static_cast<double>(median_time());
  }
};

// The breakdown as people are shown it, in the terminal and on the page.
struct BreakdownSummary {
  struct Column {
    std::string title;  // "per decode", "in all"
    std::optional<IterationKind> kind;
    Nanos total = 0;
  };
  // The details of a line add up to it.
  struct Line {
    std::string label;
    bool is_detail = false;
    std::vector<Nanos> times;  // beside the columns
  };

  std::vector<std::string> headline;  // sentences
  std::vector<Column> columns;
  std::vector<Line> lines;
  std::vector<Line> kernel_types;  // those with most booked time
  std::vector<Verdict> of_kinds;   // the same for --json, with a verdict for each kind of iteration
};

struct TimeBreakdown {
  explicit TimeBreakdown(const Budget& budget) : stalls(budget, Budget::Cache::results) {}

  // The window: each device's time from its first task to its last, within --step, --from and --to. Filters
  // that choose kernels by name or length do not change it.
  TimeParts whole;
  std::vector<int> devices;
  int device = 0;  // the one with the most kernels, which `kinds` are of

  std::vector<BreakdownRow> rows;  // the largest first; they add up to `whole`
                                   // By device: the whole ones within the window, by start.
  std::map<int, std::shared_ptr<SpillArray<Iteration>>> iterations;
  std::vector<IterationSummary> kinds;  // the one with the most time first
  SpillArray<Stall> stalls;             // by device and start
  Names names;
  bool has_steps = false;  // the iterations are the profiler's steps

  BreakdownSummary summary;

  // Those of `device`. There must be a device.
  [[nodiscard]] const SpillArray<Iteration>& own_iterations() const { return *iterations.at(device); }

  [[nodiscard]] const IterationSummary* summary_of(IterationKind kind) const {
    for (const IterationSummary& own : kinds) {
      if (own.kind == kind) return &own;
    }
    return nullptr;
  }

  // "decode", "mixed batch", or for an iteration of no kind "step" or "iteration".
  [[nodiscard]] std::string_view noun_for(IterationKind kind) const {
    if (kind == IterationKind::unknown && has_steps) return "step";
    return kind == IterationKind::mixed ? "mixed batch" : name_of(kind);
  }
};

}  // namespace ada
