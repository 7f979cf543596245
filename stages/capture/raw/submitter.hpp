#pragma once

#include <span>
#include <vector>

#include "stages/capture/raw/host_join.hpp"

namespace ada::capture::raw {

// A track, and the calls that were open when it was written.
struct PlacedTrack {
  Nanos time;
  Detail::Track track;
  bool is_in_model;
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
  Submitter(const Background& background, Submitted& submitted)
      : background_(background), texts_(background.texts), submitted_(submitted) {}

  // Of a track outside any op's or collective's call.
  void submit(const PlacedTrack& track, Launch launch);
  void submit_op(const OpenCall& node);
  void submit_parts(const OpenCall& hccl);

 private:
  [[nodiscard]] Submission submission_of(const PlacedTrack& track, Launch launch) const;
  [[nodiscard]] TextId kernel_work(Work work, const Detail::Track& track) const;
  [[nodiscard]] Work work_of_op(const OpenCall& node, TextId op) const;
  void add_sub_tasks(Submission& submission);

  const Background& background_;
  const Texts& texts_;
  Submitted& submitted_;
  std::vector<SubTask> sub_tasks_;
};

}  // namespace ada::capture::raw
