#pragma once

#include <cstdint>
#include <optional>
#include <vector>

// A guess at where passes end cuts a capture's attentions into runs. If it is right, they have one length,
// which is the number of layers. Only a second model, or layers that are computed again, add another.
namespace ada::structure {

struct RunLengths {
  std::int64_t layers = 0;
  std::int64_t others = 0;        // the length of the runs that are no passes, or 0
  std::int64_t most_others = 0;   // in a row
  std::int64_t whole_passes = 0;  // that bear the guess out

  // A profiler that is short of memory loses a record now and then.
  [[nodiscard]] bool is_pass(std::int64_t length) const {
    return length != others && length <= layers && length >= layers - (layers >= many_layers ? 2 : 0);
  }

  // Kinds of layer take turns more often than this, so a longer run is no mere cycle of them.
  static constexpr std::int64_t many_layers = 8;
  static constexpr std::int64_t most_layers = 512;
};

class RunTally {
 public:
  // A run begins with this attention. They come in order, and the first run needs none.
  void add_seam(std::int64_t attention, bool is_sampled);

  [[nodiscard]] std::int64_t seams() const { return seams_; }
  [[nodiscard]] std::int64_t sampled_seams() const { return sampled_seams_; }
  [[nodiscard]] std::int64_t first_seam() const { return first_seam_; }
  [[nodiscard]] std::int64_t last_seam() const { return last_seam_; }
  [[nodiscard]] std::int64_t longest_inner_run() const { return longest_; }
  // Whether there is a seam at more layers in a row than a draft model would give.
  [[nodiscard]] bool cuts_every_layer() const;

  struct Capture {
    std::int64_t attentions;
    bool trains;
    // Whether the first run is known to start, and the last to end, where its pass does.
    bool starts_whole;
    bool ends_whole;
  };

  // Nothing if the runs are not those of a model.
  [[nodiscard]] std::optional<RunLengths> lengths(const Capture& capture) const;

 private:
  struct Runs {
    std::int64_t length = 0;
    std::int64_t count = 0;
    std::int64_t most_in_a_row = 0;
  };

  void add_run(std::int64_t length);
  [[nodiscard]] std::optional<RunLengths> of_two_models(const Runs& longer, const Runs& shorter) const;

  std::vector<Runs> runs_;  // of the first few lengths
  std::int64_t longest_ = 0;
  std::int64_t last_length_ = 0;
  std::int64_t in_a_row_ = 0;
  std::int64_t most_single_in_a_row_ = 0;
  std::int64_t seams_ = 0;
  std::int64_t sampled_seams_ = 0;
  std::int64_t first_seam_ = 0;
  std::int64_t last_seam_ = 0;
};

}  // namespace ada::structure
