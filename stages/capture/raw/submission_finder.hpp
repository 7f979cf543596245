#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "stages/capture/raw/reading/metadata.hpp"
#include "stages/capture/raw/tasks.hpp"

namespace ada::capture::raw {

// The clocks of a host and a device drift apart by less than this in a capture of ordinary length.
inline constexpr Nanos most_drift = 50 * millisecond;

// Finds what the host submitted for each task that a device ran. Ids are used again when they wrap and when a
// stream is made anew, and a graph runs one submission many times. Counting the flips on both sides would
// tell these apart, but one lost flip would then give every later kernel a wrong name. So a task gets the
// latest submission of its id, and the ids around it say whether that is too old, or whether one is just
// about to come, as the two clocks drift apart.
class SubmissionFinder {
 public:
  struct Found {
    Submission submission;
    std::int64_t generation = 0;  // of its stream, which may be destroyed and made again
    std::int64_t position = 0;    // its id, counted on without wrapping
    std::uint32_t runs = 0;       // with this one
  };

  SubmissionFinder(const Sorted<Submission>& submissions, const RawMetadata& metadata)
      : next_(submissions.cursor()), metadata_(metadata) {}

  // Of the kernels and the parts of collectives that the host submitted to one device.
  struct TaskCounts {
    std::int64_t submitted = 0;
    std::int64_t skipped = 0;  // they did not run
    std::int64_t left = 0;     // apart from those: they come after the last task that their stream ran
    bool has_start = false;    // of profiling, which is a task too
  };

  // Streams come in order, and the tasks of each in order of their starts.
  void begin_stream(StreamKey stream);
  // Null if there is none. Valid until the next call.
  const Found* find(std::uint16_t task, Nanos start);
  // Goes through the remaining submissions. By device.
  const std::map<std::uint16_t, TaskCounts>& finish();

 private:
  [[nodiscard]] bool has_next() const { return next_ && next_->stream == stream_; }
  [[nodiscard]] bool is_current(std::uint16_t task) const;
  Nanos device_time_of_end();
  void take_next();
  void begin_generation();
  void end_stream();
  void start_stream(StreamKey stream);
  [[nodiscard]] bool must_run(const Submission& submission) const;

  Sorted<Submission>::Cursor next_;
  const RawMetadata& metadata_;
  StreamKey stream_{};
  Nanos log_begin_ = 0;
  std::span<const Nanos> device_ends_;  // of the stream, that no end on the host has taken yet
  std::vector<Found> by_task_;
  std::int64_t generation_ = 0;
  std::int64_t newest_ = 0;
  std::optional<std::int64_t> last_run_;
  std::int64_t waiting_ = 0;  // submissions of this stream that must run, and have not
  Nanos latest_run_ = -1;     // when the last one that ran was submitted
  std::map<std::uint16_t, TaskCounts> counts_;
};

}  // namespace ada::capture::raw
