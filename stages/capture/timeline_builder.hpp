#pragma once

#include "core/model/error.hpp"
#include "stages/capture/analysis.hpp"
#include "stages/capture/timeline_events.hpp"

namespace ada::capture {

// Makes a capture's Dump::timeline of what its importers have read.
class TimelineBuilder {
 public:
  explicit TimelineBuilder(SortSpace& space)
      : space_(space), dump_(std::make_unique<Dump>(space, catalog_)), events_(space, *dump_, *catalog_) {}

  TimelineEvents& events() { return events_; }

  // Gives `kernels` the timeline's tasks, unless they have come from a table. Returns why not, if this is no
  // timeline of Ascend's.
  std::optional<ContentError> finish(Dump& capture, CaptureAnalysis& analysis, Kernels* kernels);

 private:
  [[nodiscard]] ContentError foreign_trace() const;
  void label_gaps(const TimelineAnalysis& analysis);

  SortSpace& space_;
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  std::unique_ptr<Dump> dump_;
  TimelineEvents events_;
};

// For --side: copies the host's spans from the capture's timeline to its own.
void add_host_spans(Dump& capture, CaptureAnalysis& analysis);

}  // namespace ada::capture
