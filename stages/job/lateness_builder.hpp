#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>
#include <utility>
#include <vector>

#include "core/model/names.hpp"
#include "stages/job/lateness.hpp"
#include "stages/job/matcher.hpp"

namespace ada {

// Takes the ranks twice, one at a time, as no rank knows all of the job's steps and groups.
class LatenessBuilder {
 public:
  explicit LatenessBuilder(const Budget& budget) : matcher_(budget) {}

  // First every rank's work.
  void survey(const RankWork& work);
  // Then their numbers, ascending.
  void set_ranks(std::span<const std::int64_t> ranks);
  // Then the work again, and the collectives. `rank` is a place among those numbers.
  void add(std::size_t rank, const RankWork& work, std::uint64_t op_types);
  void add(std::size_t rank, const CollectiveBatch& batch);

  Lateness finish() &&;

 private:
  struct Wait {
    std::int64_t match = 0;  // the latest that named this member
    Nanos in_match = 0;
    Nanos total = 0;
    Nanos of_all = 0;
  };

  // Null for a step that the survey did not find.
  Lateness::Step* cell(std::size_t rank, NameId step);
  void add_match(const Match& match);
  void add_wait(Groups::Id group, const Arrival& arrival, bool is_last);
  void list_groups();
  void list_waits();

  Lateness result_;
  Matcher matcher_;
  Names steps_;
  bool has_nameless_step_ = false;
  std::vector<std::size_t> columns_;  // the place in Lateness::steps of each surveyed step
  Names op_names_;
  boost::unordered_flat_map<std::pair<NameId, Groups::Id>, std::uint32_t> kinds_;
  std::vector<Groups::Id> group_of_kind_;
  boost::unordered_flat_map<std::pair<Groups::Id, std::uint32_t>, Lateness::InGroup> in_groups_;
  boost::unordered_flat_map<std::pair<Groups::Id, std::int64_t>, Wait> waits_;
  std::int64_t matches_ = 0;
};

}  // namespace ada
