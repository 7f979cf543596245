#include "stages/job/collective_batch.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "stages/job/rank_work.hpp"
#include "stages/model/device_work.hpp"

namespace ada {
namespace {

using BatchHandler = std::function<void(const CollectiveBatch&)>;

// Experts exchange tokens within their own group, and a fused matmul within the tensor group.
std::string group_of_exchange(const std::string& type, const JobFacts& facts) {
  const bool is_of_experts =
      std::ranges::any_of(std::array{"dispatch", "combine", "alltoall", "all2all"},
                          [&](const char* word) { return boost::icontains(type, word); });
  const auto found = std::ranges::find_if(facts.groups, [&](const JobFacts::Group& group) {
    return group.members.size() > 1 &&
           (is_of_experts ? group.role == "ep" || group.role == "exp" || group.role == "mc2"
                          : group.role == "tp");
  });
  return found == facts.groups.end() ? "" : found->id;
}

class Batcher {
 public:
  Batcher(const DeviceWork& work, bool of_exchanges)
      : work_(work), ops_(of_exchanges ? work.exchanges : work.collectives), of_exchanges_(of_exchanges) {
    for (const JobFacts::Group& group : work.job.groups) known_groups_.insert(group.id);
  }

  void run(const BatchHandler& take) {
    constexpr std::size_t batch_length = 8192;
    find_repeated_names();
    for (std::uint64_t i = 0; i < ops_.size(); ++i) {
      add(ops_[i]);
      if (batch_.ops.size() < batch_length && i + 1 < ops_.size()) continue;
      take(std::exchange(batch_, {}));
      open_.clear();
    }
  }

 private:
  using Name = std::pair<NameId, NameId>;  // before and after the number

  struct OpenSeries {
    std::size_t index = 0;
    bool is_point_to_point = false;
  };
  struct Progress {
    std::size_t ops = 0;
    std::size_t steps = 0;
    StepNumber step = no_step;
  };

  // The number in a name such as AllReduce-op534 is the op's position in a graph, and comes again in each
  // pass.
  void find_repeated_names() {
    std::map<std::tuple<Name, NameId, NameId>, std::pair<std::int64_t, StepNumber>> firsts;
    for (std::uint64_t i = 0; i < ops_.size() && !of_exchanges_; ++i) {
      const Collective op = ops_[i];
      const Name name{op.name_start, op.name_end};
      // Groups that end in the same digits share their names.
      if (!group_digits_in(work_.names[op.name_start]).empty()) continue;
      const auto [first, is_new] = firsts.try_emplace({name, op.group, op.device}, op.serial, op.step);
      if (is_new) continue;
      if (first->second == std::pair(op.serial, op.step)) repeated_.insert(name);
      if (first->second.second != op.step) first->second = {op.serial, op.step};
    }
  }

  [[nodiscard]] CollectiveBatch::Series series_of(const Collective& op, bool is_by_order) const {
    CollectiveBatch::Series series{
        .step = work_.step_index.name_of(op.step), .is_exchange = of_exchanges_, .is_by_order = is_by_order};
    const std::string_view group = work_.names[op.group];
    if (of_exchanges_) {
      series.name = work_.name_of(op);
      series.group = group_of_exchange(series.name, work_.job);
    } else {
      series.name = fmt::format("{}{}", work_.names[op.name_start], work_.names[op.name_end]);
      if (known_groups_.contains(group)) series.group = group;
    }
    return series;
  }

  bool is_leading(const Collective& op) {
    Progress& progress = progress_[{op.name_start, op.group}];
    const bool begins_step = std::exchange(progress.step, op.step) != op.step;
    if (begins_step) ++progress.steps;
    return ++progress.ops <= CollectiveBatch::leading_ops ||
           (begins_step && progress.steps <= CollectiveBatch::leading_steps);
  }

  void add(const Collective& op) {
    const Name name{op.name_start, op.name_end};
    const bool is_by_order = of_exchanges_ || op.serial == Collective::unknown || repeated_.contains(name);
    const auto [entry, is_new] = open_.try_emplace({name, op.group, op.step, is_by_order});
    OpenSeries& series = entry->second;
    if (is_new) {
      series.index = batch_.series.size();
      const std::string& title = batch_.series.emplace_back(series_of(op, is_by_order)).name;
      series.is_point_to_point = !of_exchanges_ && direction_of(title) != Direction::collective;
    }
    const bool keeps_end = (series.is_point_to_point || is_leading(op)) && op.start >= 0;
    batch_.ops.push_back({series.index,
                          is_by_order ? counts_[{name, op.group, op.step, op.device}]++ : op.serial,
                          op.duration, std::max<Nanos>(0, op.wait()), op.waited_for,
                          keeps_end ? saturating_add(op.start, op.duration) : CollectiveBatch::unknown});
  }

  const DeviceWork& work_;
  const SpillArray<Collective>& ops_;
  bool of_exchanges_;
  std::set<std::string_view> known_groups_;
  std::set<Name> repeated_;
  std::map<std::pair<NameId, NameId>, Progress> progress_;  // by name and group
  std::map<std::tuple<Name, NameId, StepNumber, NameId>, std::int64_t> counts_;
  std::map<std::tuple<Name, NameId, StepNumber, bool>, OpenSeries> open_;
  CollectiveBatch batch_;
};

}  // namespace

void for_each_batch(const DeviceWork& work, const BatchHandler& take) {
  for (const bool of_exchanges : {false, true}) Batcher(work, of_exchanges).run(take);
}

Direction direction_of(const std::string& op_name) {
  const bool sends = boost::icontains(op_name, "send");
  const bool receives = boost::icontains(op_name, "recv") || boost::icontains(op_name, "receive");
  if (sends) return receives ? Direction::both : Direction::send;
  return receives ? Direction::receive : Direction::collective;
}

}  // namespace ada
