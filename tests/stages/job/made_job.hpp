#pragma once

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "stages/job/job.hpp"
#include "stages/job/matching/lateness_builder.hpp"

namespace ada::test {

// It refers to the kernels' names.
inline OpList ops_of(const Amounts& kernels) {
  OpList list;
  for (const auto& [key, amount] : kernels) {
    OpList::Op& op = list.ops.emplace_back(OpList::Op{.owner = list.names.size(), .phase = Phase::compute});
    std::tie(op.count, op.total) = std::pair(amount.count, amount.time);
    list.names.push_back(key.name);
  }
  return list;
}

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
    for (RankWork& work : works) work.steps.push_back({{{.computing = 100 * millisecond}, second}, "1"});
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
      builder.survey(work, {});
      job.ranks.push_back({{.dumps = 1, .wall = step.span, .busy = step.computing}, std::ssize(numbers)});
      numbers.push_back(job.ranks.back().rank);
    }
    builder.set_ranks(numbers);
    for (std::size_t rank = 0; rank < works.size(); ++rank) {
      builder.add(rank, works[rank], ops_of(kernels[rank]));
      builder.add(rank, batches_[rank]);
    }
    job.find_median_and_busiest();
    job.set_lateness(std::move(builder).finish(job.median_wall()));
    diagnose(job, [&](std::size_t rank) { return RankDetails{.kernels = kernels[rank]}; });
    return job;
  }

  std::vector<RankWork> works;
  std::vector<Amounts> kernels;

 private:
  std::vector<CollectiveBatch> batches_;
  std::int64_t serial_ = 0;
};

}  // namespace ada::test
