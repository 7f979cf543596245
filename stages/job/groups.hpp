#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stages/model/job_facts.hpp"

namespace ada {

// A member of a group.
struct Member {
  std::int64_t rank = 0;
  bool is_global = true;  // if not, `rank` is only its rank within the group

  auto operator<=>(const Member&) const = default;
};

// The communication groups of a job, from what all its ranks know of them.
class Groups {
 public:
  using Id = std::uint32_t;

  struct Group : JobFacts::Group {
    bool is_known = true;                                // if not, `id` is only the last digits
    std::set<std::int64_t> captured;                     // the ranks that were seen to use it
    std::map<std::int64_t, std::int64_t> by_group_rank;  // global ranks, where known
    std::int64_t highest_group_rank = -1;
    bool is_of_exchanges = false;
  };

  // For all ranks, before find().
  void learn(const JobFacts& facts);
  // The group of an op. Without an id, it is the only known one that ends in the digits of the op's name.
  Id find(std::string_view id, std::string_view op_name = {});

  // The group of exchanges whose members the captures do not name, one for each pipeline stage.
  Id of_exchanges(std::optional<std::int64_t> stage);

  // For all ranks, before member().
  void note_rank(Id group, std::int64_t rank) { groups_[group].captured.insert(rank); }
  void note_group_rank(Id group, std::int64_t group_rank);
  void note_traffic(std::int64_t rank, const std::vector<JobFacts::Traffic>& traffic);

  [[nodiscard]] Member member(Id id, std::int64_t group_rank) const;
  // For people: "dp of ranks 0, 1" or "…586".
  [[nodiscard]] std::string title(Id id) const;
  // "rank 5", or "member 1 of group dp" if its rank is not known.
  [[nodiscard]] std::string member_text(const Member& member, Id group) const;

  const Group& operator[](Id group) const { return groups_[group]; }
  [[nodiscard]] std::size_t size() const { return groups_.size(); }

 private:
  Id add(std::string_view id, bool is_known);

  std::vector<Group> groups_;
  std::map<std::pair<std::string, bool>, Id> ids_;
  std::multimap<std::string, Id> by_digits_;
};

// "0-3, 8, 9", and at most a line of it. The numbers ascend.
std::string ranges_text(const std::vector<std::int64_t>& numbers);
// The same after "rank" or "ranks".
std::string ranks_text(const std::vector<std::int64_t>& ranks);

}  // namespace ada
