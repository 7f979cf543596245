#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "core/model/catalog.hpp"
#include "core/time/time.hpp"
#include "stages/model/iteration.hpp"
#include "stages/structure/families.hpp"

// The model behind a device's kernels: its iterations and layers.
namespace ada::structure {

// The evidence that the iterations rest on, the best first.
enum class Basis : std::uint8_t { option, marks, ranges, repetition, none };
inline constexpr auto basis_names =
    std::to_array<std::string_view>({"option", "marks", "ranges", "repetition", "none"});
constexpr std::string_view name_of(Basis basis) { return basis_names[static_cast<std::size_t>(basis)]; }

// The kernels of one family, or of one part of the model: "layers", "LM head", "optimizer".
struct PartTime {
  std::string_view name;
  std::int64_t count = 0;
  Nanos total = 0;
};

// Of an iteration's kernels that have a formula.
struct WorkDone {
  double flops = 0;
  Nanos covered = 0;       // their time
  Nanos may_multiply = 0;  // the time of all kernels that may hold matmuls, with a formula or without
  std::optional<double> time_at_peak;  // in nanoseconds, each at the peak for its data type
  // Of the matmuls among them whose bytes are known.
  double matmul_flops = 0;
  double matmul_bytes = 0;
  Nanos matmul_time = 0;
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
  // These lie in Structure::catalog and Structure::data_types.
  std::string_view type;
  std::string_view input_shapes;
  std::string_view data_type;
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
      : iterations(std::make_shared<SpillArray<Iteration>>(budget, Budget::Cache::results)),
        layer_times(budget, Budget::Cache::results),
        efficiency(budget, Budget::Cache::results) {}

  std::string device;
  Basis basis = Basis::none;
  // The whole ones that the filters keep, by start. The breakdown shares them, and fills in their times.
  std::shared_ptr<SpillArray<Iteration>> iterations;
  std::int64_t partial = 0;            // iterations that the capture's start or end cuts
  std::optional<std::int64_t> layers;  // in one forward pass
  SpillArray<LayerTime> layer_times;   // by start; only if ModelFinder::Setup asks for them

  // These are of the median iteration of the kind with the most time, or else of the capture's first passes.
  IterationKind layer_kind = IterationKind::unknown;
  std::vector<LayerKernel> layer;  // pass by pass, in the order in which they run
  double like_layers = 0;          // the share of the layers that run just those kernels
  SlowLayers slow_layers;

  bool has_shapes = false;

  // These cover what the filters keep.
  std::vector<PartTime> families;     // the longest first
  SpillArray<Efficiency> efficiency;  // the longest first
  std::optional<double> peak_tflops;  // in 16 bits

  std::shared_ptr<const Catalog> catalog;
  Names data_types;
};

}  // namespace ada::structure
