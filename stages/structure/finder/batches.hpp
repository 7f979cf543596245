#pragma once

#include <cstdint>

#include "stages/structure/finder/outline.hpp"

namespace ada::structure {

// Tells the tokens and the kind of a capture's iterations from their shapes. They must come in order, since
// what ran before tells a prefill from a mixed batch.
class BatchReader {
 public:
  BatchReader(const DeviceView& view, const Outline& outline) : view_(view), outline_(outline) {}

  // A kind that the iteration has already stays.
  void describe(TaskRange tasks, Iteration& iteration);

 private:
  struct Batch {
    std::int64_t tokens = 0;
    std::int64_t requests = 0;  // the rows of the LM head, or of the sampler if those are fewer
    bool is_sampled = false;
    bool has_two_attentions = false;
  };

  [[nodiscard]] const DeviceView::SignatureFacts& facts_at(Position at) const;
  [[nodiscard]] Batch batch_of(Run pass, Position end) const;
  [[nodiscard]] Kind kind_of(const Batch& batch, bool is_replayed) const;

  const DeviceView& view_;
  const Outline& outline_;
  std::int64_t running_ = 0;  // requests that are being decoded, as far as the iterations before tell
};

}  // namespace ada::structure
