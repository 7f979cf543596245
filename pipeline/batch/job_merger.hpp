#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pipeline/batch/job_split.hpp"
#include "pipeline/batch/merge.hpp"
#include "pipeline/batch/records.hpp"
#include "pipeline/formats/format.hpp"
#include "stages/job/matching/lateness_builder.hpp"

namespace ada {

// Adds up the stored inputs of one job, and finds what holds it up.
class JobMerger {
 public:
  using Entry = batch::Manifest::Entry;

  JobMerger(const batch::Store& state, const Format& format, const MergeOptions& options)
      : state_(state), format_(format), options_(options) {}

  void add(const Entry& input);
  // Beside the inputs that were added, if all of them are captures.
  [[nodiscard]] std::span<const CaptureOutline> captures() const { return captures_; }

  Job finish() &&;

 private:
  // The recordings of one input that have the same label, or none.
  struct RankInput {
    const Entry* input;
    std::optional<std::int64_t> label;
    std::int64_t rank;
    Load load;
    std::string path;
    std::string page;
    bool ignores_filter = false;
  };
  struct Details {
    OpTable ops;
    NamedTimes free_time;
    NamedTimes parts;
    Amounts kernels;
  };

  [[nodiscard]] batch::Head read(const Entry& input, const batch::RecordHandlers& handlers) const;
  void read(const RankInput& source, const batch::RecordHandlers& handlers) const;
  [[nodiscard]] std::string page_of(const Entry& input, const batch::RecordingFacts& recording) const;
  void rank_by_paths();
  void leave_out_unfiltered_ranks();
  void gather_ranks();
  void check_dump_counts();
  void find_lateness(LatenessBuilder& builder);
  void warn_of_unknown_groups(const Lateness& lateness);
  [[nodiscard]] Details details_of(std::size_t rank) const;
  void explain_straggler();

  const batch::Store& state_;
  const Format& format_;
  const MergeOptions& options_;
  std::vector<RankInput> sources_;
  std::vector<CaptureOutline> captures_;
  OpSums ops_;
  std::optional<LatenessBuilder> lateness_;  // if the ranks are devices
  Job job_;
};

}  // namespace ada
