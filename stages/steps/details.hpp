#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "core/time/durations.hpp"
#include "stages/model/analysis.hpp"
#include "stages/steps/table.hpp"

namespace ada::step {

// What is known of a trace apart from its rows.
struct TraceInfo {
  std::string device;
  bool is_raw = false;
  std::string first_forward_op;  // these two are empty if no file names them
  std::string last_backward_op;
};

// A step trace's typed result. Its notes need no spans, so the reader makes them.
class Details : public Analysis {
 public:
  // `interval_kind` is that of the spans between steps.
  Details(TraceInfo trace, std::shared_ptr<const StepTable> steps, KindId interval_kind)
      : origin(std::move(trace)), table(std::move(steps)), interval_kind_(interval_kind) {}

  bool start(const Filter& filter) override {
    filter_ = &filter;
    return true;
  }

  void add(std::span<const Row> rows) override {
    for (const Row& row : rows) {
      if (!filter_->keeps(row)) continue;
      const Row clipped = filter_->clipped(row);
      all_.add(clipped.start, clipped.end);
      if (row.kind != interval_kind_) work_.add(clipped.start, clipped.end);
    }
  }

  // The time between steps is a span like any other, but the device is idle in it unless a reduce runs.
  void finish(Recording& /*recording*/, Profile& profile) override {
    if (profile.device_time) profile.device_time->free += all_.length() - work_.length();
  }

  TraceInfo origin;
  std::shared_ptr<const StepTable> table;

 private:
  KindId interval_kind_;
  const Filter* filter_ = nullptr;
  IntervalUnion<> all_;
  IntervalUnion<> work_;
};

}  // namespace ada::step
