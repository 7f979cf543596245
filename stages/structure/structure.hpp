#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "core/model/step.hpp"
#include "core/model/time.hpp"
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

  [[nodiscard]] Nanos time_of(Family family) const { return by_family[static_cast<std::size_t>(family)]; }
};

// One kernel of the median layer.
struct LayerKernel {
  std::string pass;  // forward or backward; prefill, decode or mixed where the iterations have kinds
  std::string type;
  std::string input_shapes;
  Family family = Family::other;
  Nanos median = 0;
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
  [[nodiscard]] std::optional<double> gigabytes_per_second() const { return rate(bytes, 1); }

 private:
  [[nodiscard]] std::optional<double> rate(std::optional<double> work, double scale) const {
    if (!work || total <= 0) return std::nullopt;
    return *work * fraction(count, total) * scale;
  }
};

// Of one device: where a capture has several, the one with the most kernels.
struct Structure {
  explicit Structure(const Budget& budget) : iterations(budget, Budget::Cache::results) {}

  std::string device;
  Basis basis = Basis::none;
  SpillArray<Iteration> iterations;    // the whole ones that the filters keep, by start
  std::int64_t partial = 0;            // iterations that the capture's start or end cuts
  std::optional<std::int64_t> layers;  // in one forward pass
  std::vector<KindSummary> kinds;      // those that occur, the one with the most time first
  std::vector<LayerKernel> layer;      // pass by pass, in the order in which they run
  std::vector<Efficiency> efficiency;  // the longest first
  std::optional<double> peak_tflops;   // in 16 bits

  [[nodiscard]] const KindSummary* summary_of(Kind kind) const {
    for (const KindSummary& summary : kinds) {
      if (summary.kind == kind) return &summary;
    }
    return nullptr;
  }
};

}  // namespace ada::structure
