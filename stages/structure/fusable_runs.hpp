#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/time/time.hpp"

namespace ada::structure {

// Kernels in a row that one of torch_npu's fused ops replaces.
struct Fusion {
  std::string_view key;
  std::string_view what;  // "RMSNorm"
  std::string_view remedy;
  // An RE2 pattern with an op type, less its version, for each letter. A dot is any kernel but a matmul.
  std::string_view pattern;
  bool keeps_matmuls = false;  // they lie within the run, but stay as they are
};

struct FusableRuns {
  const Fusion* fusion = nullptr;
  std::int64_t count = 0;
  std::int64_t kernels = 0;
  Nanos time = 0;
  Nanos saving = 0;  // at most: the fused op is taken to last as long as a run's longest kernel
};

// Finds such runs among kernels that come in order.
class FusionFinder {
 public:
  FusionFinder();
  FusionFinder(const FusionFinder&) = delete;
  FusionFinder& operator=(const FusionFinder&) = delete;
  ~FusionFinder();

  // What the patterns know a type by.
  [[nodiscard]] char letter_of(std::string_view type) const;

  void add(char letter, Nanos duration);
  // Of the fusions that were found.
  std::vector<FusableRuns> finish();

 private:
  struct Search;
  void search(std::size_t settled);

  std::vector<std::string_view> types_;  // that the patterns name
  std::vector<Search> searches_;
  std::string letters_;
  std::vector<Nanos> durations_;
};

}  // namespace ada::structure
