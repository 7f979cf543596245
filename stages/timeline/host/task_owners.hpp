#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <vector>

#include "core/text/hash.hpp"
#include "stages/model/device_work.hpp"
#include "stages/timeline/host/call_stacks.hpp"
#include "stages/timeline/launches/launch_join.hpp"

namespace ada {

// Where the program asked for a kernel, and how much of the kernel counts.
struct IssuePoint {
  static constexpr Nanos not_counted = -1;

  Nanos time;
  Nanos duration;
  TrackId track;
  std::uint32_t task = 0;  // in the TaskList
};

// What launched each task, for a report that lists them all.
struct TaskLaunchers {
  explicit TaskLaunchers(const Budget& budget) : of_task(budget, Budget::Cache::links) {}

  std::vector<OwnedTime> all;         // with only their names
  SpillArray<std::uint32_t> of_task;  // a place in `all` plus 1, or 0 for a task without a launch
};

using IssueSorter = ExternalSorter<IssuePoint, ByKey<&IssuePoint::time>>;

// Books each kernel to the pass, module, op, range and source line that issued it.
class TaskOwners {
 public:
  // `launchers` is null unless each task's launcher is wanted.
  TaskOwners(const Catalog& catalog, std::span<const KindFacts> facts, CallStacks& stacks,
             const IssueSorter& issues, const BackwardSorter& backward, const Budget& budget,
             TaskLaunchers* launchers);

  // All spans that start before `time` are open, and none that ends after the previous call's is closed.
  void look_until(Nanos time) {
    if (next_time_ < time) take_points_before(time);
  }

  // The largest first. `unlaunched` are the kernels that have no issue point.
  [[nodiscard]] std::vector<OwnedTime> result(const Durations& unlaunched) const;

 private:
  enum class Pass : std::uint8_t { forward, backward, optimizer };

  struct Owner {
    Pass pass = Pass::forward;
    NameId module = no_name;  // in `modules_`
    NameId op = no_name;
    NameId range = no_name;
    NameId source = no_name;
  };

  using OwnerKey = std::array<NameId, 5>;  // an Owner's fields

  void take_points_before(Nanos time);
  void take(const IssuePoint& issue);
  [[nodiscard]] OwnedTime names_of(const OwnerKey& key) const;
  void take(const BackwardEnd& end);
  [[nodiscard]] bool is_backward(KindId span) const;
  Owner owner_at(TrackId track, Nanos time);
  NameId inner_module(NameId outer, KindId span);

  const Catalog& catalog_;
  std::span<const KindFacts> facts_;
  CallStacks& stacks_;
  IssueSorter::Cursor issue_;
  BackwardSorter::Cursor backward_;
  Nanos next_time_ = -1;

  std::vector<bool> is_module_;  // both by kind
  std::vector<bool> is_autograd_node_;
  Names modules_;
  boost::unordered_flat_map<std::pair<NameId, KindId>, NameId, NumbersHash> inner_modules_;

  // The modules and sources of forward ops. The first stands for none.
  std::vector<std::pair<NameId, NameId>> origins_{{no_name, no_name}};
  boost::unordered_flat_map<std::pair<NameId, NameId>, std::uint32_t> origin_ids_;
  SpillArray<std::uint32_t> origin_of_pair_;

  boost::unordered_flat_map<OwnerKey, Durations, NumbersHash> totals_;
  TaskLaunchers* launchers_;
  boost::unordered_flat_map<OwnerKey, std::uint32_t, NumbersHash> launcher_ids_;
};

}  // namespace ada
