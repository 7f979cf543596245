#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace ada::structure {

// Kernels in a row that one of torch_npu's fused ops replaces.
struct Fusion {
  std::string_view key;
  std::string_view what;  // "RMSNorm"
  std::string_view remedy;
  // An RE2 pattern in which each word is one kernel, by its folded name. A dot is any kernel but a matmul.
  std::string_view pattern;
  bool keeps_matmuls = false;  // they lie within the run, but stay as they are
};

struct FusionMatch {
  const Fusion* fusion;
  std::size_t first;
  std::size_t count;
};

// Finds such runs. Several threads may use one matcher.
class FusionMatcher {
 public:
  FusionMatcher();
  FusionMatcher(const FusionMatcher&) = delete;
  FusionMatcher& operator=(const FusionMatcher&) = delete;
  ~FusionMatcher();

  // What the patterns know a type by.
  [[nodiscard]] char letter_of(std::string_view type) const;

  // `letters` are those of kernels in order. The runs of different fusions may overlap.
  [[nodiscard]] std::vector<FusionMatch> find(std::string_view letters) const;

 private:
  std::vector<std::string> types_;                        // that the patterns name
  std::vector<std::unique_ptr<const re2::RE2>> regexes_;  // beside the fusions
};

}  // namespace ada::structure
