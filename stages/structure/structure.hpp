#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "core/model/notes.hpp"
#include "core/model/step.hpp"
#include "core/time/time.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/families.hpp"

// The model behind a device's kernels: its iterations and layers.
namespace ada::structure {

// The evidence that the iterations rest on, the best first.
enum class Basis : std::uint8_t { option, marks, ranges, repetition, none };
inline constexpr auto basis_names =
    std::to_array<std::string_view>({"option", "marks", "ranges", "repetition", "none"});
constexpr std::string_view name_of(Basis basis) { return basis_names[static_cast<std::size_t>(basis)]; }

// A training step, and a pass of which the capture does not tell, is `unknown`.
enum class Kind : std::uint8_t { unknown, prefill, decode, mixed };
inline constexpr auto kind_names = std::to_array<std::string_view>({"", "prefill", "decode", "mixed"});
constexpr std::string_view name_of(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }

// A training step, or else one pass of the model. It runs from its first kernel to the next iteration's, or
// to its own last end. Its duration is the sum of `computing`, `communication` and `free`.
struct Iteration {
  StepNumber number = 0;    // the step's own where there are marks; otherwise whole ones count from 1
  std::int64_t tokens = 0;  // 0 if not known
  Nanos start = 0;
  Nanos duration = 0;
  Nanos computing = 0;
  Nanos communication = 0;  // that no computing overlaps
  Nanos overlapped = 0;     // the rest of the communication
  Nanos free = 0;
  Kind kind = Kind::unknown;
  bool is_replayed = false;  // a graph ran some of its kernels

  [[nodiscard]] Nanos end() const { return start + duration; }
};

// The kernels or collectives of one type. Their durations are summed, whatever overlaps them.
struct TypeTime {
  std::string type;
  Family family = Family::other;
  std::int64_t count = 0;
  Nanos total = 0;
};

// The kernels of one family, or of one part of the model: "layers", "LM head", "optimizer".
struct PartTime {
  std::string_view name;
  std::int64_t count = 0;
  Nanos total = 0;
};

// Of an iteration's kernels that have a formula.
struct WorkDone {
  double flops = 0;
  Nanos covered = 0;                   // their time
  std::optional<double> time_at_peak;  // in nanoseconds, each at the peak for its data type
  // Of the matmuls among them whose bytes are known.
  double matmul_flops = 0;
  double matmul_bytes = 0;
  Nanos matmul_time = 0;
};

// The whole iterations of one kind.
struct KindSummary {
  Kind kind = Kind::unknown;
  std::int64_t count = 0;
  std::int64_t replayed = 0;
  Nanos fastest = 0;
  Nanos slowest = 0;
  Nanos total = 0;

  // The one in the middle by duration; of two, the longer.
  Iteration median;
  std::array<Nanos, family_names.size()> by_family{};  // of the median
  std::vector<TypeTime> by_type;                       // of the median, the longest first
  std::vector<FreeTime> free_time;                     // of the median, the largest first; needs a timeline
  std::vector<PartTime> parts;                         // of the median, the longest first; needs layers
  std::int64_t passes = 0;                             // forward ones in the median, if known
  WorkDone work;                                       // of the median

  [[nodiscard]] std::optional<double> tflops() const {
    if (work.flops <= 0 || median.duration <= 0) return std::nullopt;
    return work.flops / static_cast<double>(median.duration) / 1e3;
  }
  [[nodiscard]] std::optional<double> of_peak() const {
    if (!work.time_at_peak || median.duration <= 0) return std::nullopt;
    return *work.time_at_peak / static_cast<double>(median.duration);
  }
  // The median's free time before its kernels were launched.
  [[nodiscard]] Nanos waiting_for_host() const {
    Nanos time = 0;
    for (const FreeTime& line : free_time) {
      if (line.cause == FreeCause::not_issued || line.cause == FreeCause::queued) time += line.time;
    }
    return time;
  }
  [[nodiscard]] Nanos time_of(Family family) const { return by_family[static_cast<std::size_t>(family)]; }
};

// One kernel of the median layer.
struct LayerKernel {
  std::string pass;  // forward or backward
  std::string type;
  std::string input_shapes;
  Family family = Family::other;
  Nanos median = 0;
};

// The layers of a forward pass that take over one and a half times as long as the median one.
struct SlowLayers {
  std::vector<std::int64_t> numbers;  // from 0, as a model's code counts
  Nanos total = 0;
  Nanos usual = 0;  // for one layer
};

// One layer of one forward or backward pass.
struct LayerTime {
  Nanos start;
  Nanos end;
  std::int64_t number;  // from 0, as a model's code counts, so a backward pass counts down
};

// The kernels of one type and shape, and the work of one call, as far as the capture tells it.
struct Efficiency {
  std::string type;
  std::string input_shapes;
  std::string data_type;
  Family family = Family::other;
  std::int64_t count = 0;
  Nanos total = 0;
  std::optional<double> flops;
  std::optional<double> bytes;
  std::optional<double> peak_tflops;  // for its data type

  [[nodiscard]] std::optional<double> tflops() const { return rate(flops, 1e-3); }
  [[nodiscard]] std::optional<double> of_peak() const {
    const std::optional<double> reached = tflops();
    return reached && peak_tflops ? std::optional(*reached / *peak_tflops) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> gigabytes_per_second() const { return rate(bytes, 1); }

 private:
  [[nodiscard]] std::optional<double> rate(std::optional<double> work, double scale) const {
    if (!work || total <= 0) return std::nullopt;
    return *work * fraction(count, total) * scale;
  }
};

// Of one device: where a capture has several, the one with the most kernels.
struct Structure {
  explicit Structure(const Budget& budget)
      : iterations(budget, Budget::Cache::results), layer_times(budget, Budget::Cache::results) {}

  std::string device;
  Basis basis = Basis::none;
  SpillArray<Iteration> iterations;    // the whole ones that the filters keep, by start
  std::int64_t partial = 0;            // iterations that the capture's start or end cuts
  std::optional<std::int64_t> layers;  // in one forward pass
  SpillArray<LayerTime> layer_times;   // by start; only if ModelFinder::Setup asks for them
  std::vector<KindSummary> kinds;      // those that occur, the one with the most time first

  // These three are of the first kind's median iteration, or else of the capture's first passes.
  std::vector<LayerKernel> layer;  // pass by pass, in the order in which they run
  double like_layers = 0;          // the share of the layers that run just those kernels
  SlowLayers slow_layers;

  bool has_shapes = false;

  // These cover what the filters keep.
  std::vector<PartTime> families;      // the longest first
  std::vector<Efficiency> efficiency;  // the longest first
  std::optional<double> peak_tflops;   // in 16 bits

  // All this in words: what was found, and then where the time of each kind goes.
  std::vector<Verdict> verdicts;

  // Without steps, the capture's own verdict is of one lump, and says less.
  [[nodiscard]] bool leads_verdict() const { return basis != Basis::marks && basis != Basis::none; }

  [[nodiscard]] const KindSummary* summary_of(Kind kind) const {
    for (const KindSummary& summary : kinds) {
      if (summary.kind == kind) return &summary;
    }
    return nullptr;
  }
};

}  // namespace ada::structure
