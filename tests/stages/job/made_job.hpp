#pragma once

#include <string>
#include <vector>

#include "stages/job/job.hpp"
#include "stages/job/matching/lateness_builder.hpp"

namespace ada::test {

// A small job of one step, given op by op. Every rank's step lasts 1,000 ms, and what is neither computing
// nor communication is free.
class MadeJob {
 public:
  struct Side {
    std::size_t rank;
    Nanos duration;  // in ms, as is the wait
    Nanos wait = 0;
    std::int32_t waited_for = CollectiveBatch::unknown;
  };

  explicit MadeJob(std::size_t ranks) : works(ranks), kernels(ranks), batches_(ranks) {
    for (RankWork& work : works)
      work.steps.push_back({{.span = second, .computing = 100 * millisecond}, "1"});
  }

  MadeJob& op(const std::string& group, const std::vector<Side>& sides) {
    ++serial_;
    for (const auto& [rank, duration, wait, waited_for] : sides) {
      CollectiveBatch& batch = batches_[rank];
      batch.ops.push_back(
          {batch.series.size(), serial_, duration * millisecond, wait * millisecond, waited_for});
      batch.series.push_back({"hcom_allReduce__123__1", group, "1"});
      works[rank].steps[0].communication += duration * millisecond;
    }
    return *this;
  }

  Job finish() {
    Job job{.is_about_device = true};
    LatenessBuilder builder{Budget()};
    std::vector<std::int64_t> numbers;
    for (RankWork& work : works) {
      RankStep& step = work.steps[0];
      step.free = step.span - step.computing - step.communication;
      builder.survey(work);
      job.ranks.push_back({{.dumps = 1, .wall = step.span, .busy = step.computing}, std::ssize(numbers)});
      numbers.push_back(job.ranks.back().rank);
    }
    builder.set_ranks(numbers);
    for (std::size_t rank = 0; rank < works.size(); ++rank) {
      builder.add(rank, works[rank], kernels[rank].empty() ? 0 : 1);
      builder.add(rank, batches_[rank]);
    }
    job.weigh_ranks();
    job.bottleneck = find_bottleneck(job.lateness.emplace(std::move(builder).finish()), job.median_wall());
    if (const auto& late = job.bottleneck.straggler)
      job.diagnosis = diagnose(*job.lateness, *late, job.bottleneck.noise, kernels[late->reference],
                               kernels[late->example]);
    return job;
  }

  std::vector<RankWork> works;
  std::vector<std::vector<KernelTime>> kernels;

 private:
  std::vector<CollectiveBatch> batches_;
  std::int64_t serial_ = 0;
};

}  // namespace ada::test
