#pragma once

#include <span>
#include <vector>

#include "stages/capture/raw/joins.hpp"

namespace ada::capture::raw {

// A track, and the calls that were open when it was written.
struct PlacedTrack {
  Nanos time;
  Detail::Track track;
  bool is_in_model;
  std::uint32_t model;  // that call's, or else the captured graph's, or `none`
};

// A call of Level::node or Level::hccl, with all that its thread wrote within it.
struct OpenCall {
  Call call;
  std::vector<PlacedTrack> tracks;
  std::vector<Detail> details;  // the others, in order
  std::uint32_t collective;     // that it is, or is a part of
  Launch launch;
};

// Turns tracks into submissions.
class Submitter {
 public:
  Submitter(const RawMetadata& metadata, Submitted& submitted)
      : metadata_(metadata), texts_(metadata.texts), submitted_(submitted) {}

  // Of a track outside any op's or collective's call.
  void submit(const PlacedTrack& track, Launch launch);
  void submit_op(const OpenCall& node);
  void submit_parts(const OpenCall& hccl);

  // Counts the records that the calls should have had.
  void add_problems(Problems& problems) const;

 private:
  [[nodiscard]] static Submission submission_of(const PlacedTrack& track, Launch launch);
  [[nodiscard]] TextId kernel_work(Work work, const PlacedTrack& placed) const;
  [[nodiscard]] Work work_of_op(const OpenCall& node, TextId op) const;
  void add_sub_tasks(Submission& submission);
  void check_op(const OpenCall& node);
  void check_parts(const OpenCall& hccl);

  const RawMetadata& metadata_;
  const Texts& texts_;
  Submitted& submitted_;
  std::vector<SubTask> sub_tasks_;

  // Counts of calls that lack a kind of record. A few ops never write one, so the first four count only
  // since the last call that had it. That finds a file that is cut or missing.
  std::int64_t parts_without_track_ = 0;
  std::int64_t without_node_ = 0;
  std::int64_t without_tensors_ = 0;
  std::int64_t without_collective_ = 0;
  std::int64_t ops_without_track_ = 0;
  std::int64_t without_part_ = 0;
  std::int64_t without_contexts_ = 0;
};

}  // namespace ada::capture::raw
