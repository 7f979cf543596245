#pragma once

#include <map>

#include "stages/capture/kernel_index.hpp"
#include "stages/model/device_work.hpp"
#include "stages/model/dump.hpp"

namespace ada::capture {

using CollectiveSorter = ExternalSorter<Collective, ByKey<&Collective::start>>;

// Gathers a capture's ranked spans, from its kernel table or else from its timeline.
class Kernels {
 public:
  Kernels(SortSpace& space, Dump& dump, Index& index)
      : dump_(dump), index_(index), twins_(space), collectives_(space) {}

  // `name` counts only for communication.
  void add(const Span& span, std::string_view name) {
    if (span.place >= extents_.size()) extents_.resize(span.place + 1, {forever, 0});
    extents_[span.place] = {std::min(extents_[span.place].from, span.start),
                            std::max(extents_[span.place].to, span.end)};
    if (communicates(index_.places[span.place].part)) {
      add_communication(span, name);
    } else {
      dump_.spans.add(span);
    }
  }

  // Gives the collectives, sorted.
  CollectiveSorter finish();

  // By device and step: from its first kernel to its last.
  [[nodiscard]] std::map<std::pair<int, std::int64_t>, Window> step_extents() const;

 private:
  void add_communication(const Span& span, std::string_view name);

  Dump& dump_;
  Index& index_;
  std::vector<Window> extents_;  // by place
  SpanStore twins_;
  CollectiveSorter collectives_;
};

}  // namespace ada::capture
