#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/span.hpp"
#include "stages/attribute/filter.hpp"

namespace ada {

// A bounded choice from any number of spans: for each of some windows, the longest spans that touch it.
// A span is no longer than the one around it, so whole stacks are kept from the outside in.
class SpanSample {
 public:
  struct Quota {
    Window window;
    std::size_t most_spans;
  };
  struct Item {
    Nanos start;
    Nanos end;
    std::uint64_t index;  // in report order
    KindId kind;
    TrackId track;

    [[nodiscard]] Nanos duration() const { return end - start; }
  };
  // What the choice lacks of one window.
  struct Loss {
    Window window;
    std::optional<Nanos> longest;  // of the spans that were left out, if any was
  };
  struct Choice {
    std::vector<Item> spans;  // each once, in report order
    std::vector<Loss> losses;
  };

  explicit SpanSample(std::vector<Quota> quotas);

  // Rows come in report order.
  void add(const Row& row);
  void finish();

  // The choice with every quota cut to `share` of its size.
  [[nodiscard]] Choice choose(double share) const;

 private:
  struct Pool {
    Quota quota;
    // One more than the quota, to know the longest that is left out. A heap with the shortest on top until
    // finish() sorts it, the longest first.
    std::vector<Item> spans;
  };

  std::vector<Pool> pools_;  // by the start of their windows
  std::size_t opened_ = 0;   // pools that a span has reached
  std::vector<Pool*> open_;  // those of them that have not ended, in the same order
};

}  // namespace ada
