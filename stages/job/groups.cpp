#include "stages/job/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/model/limits.hpp"
#include "stages/job/rank_work.hpp"

namespace ada {

Groups::Id Groups::add(std::string_view id, bool is_known) {
  const auto [entry, is_new] = ids_.try_emplace({std::string(id), is_known}, static_cast<Id>(groups_.size()));
  if (is_new) {
    limits::distinct_names.check(ids_.size());
    groups_.push_back({{.id = std::string(id)}, is_known});
    if (is_known) by_digits_.emplace(last_digits_of(id), entry->second);
  }
  return entry->second;
}

void Groups::learn(const JobFacts& facts) {
  for (const JobFacts::Group& told : facts.groups) {
    Group& group = groups_[add(told.id, true)];
    if (group.role.empty()) group.role = told.role;
    if (group.members.empty()) group.members = told.members;
  }
}

Groups::Id Groups::find(std::string_view id, std::string_view op_name) {
  if (!id.empty()) return add(id, true);
  const std::string digits(group_digits_in(op_name));
  return by_digits_.count(digits) == 1 ? by_digits_.find(digits)->second : add(digits, false);
}

Groups::Id Groups::of_exchanges(std::optional<std::int64_t> stage) {
  const Id id = add(stage ? fmt::format("exchanges of stage {}", *stage) : "exchanges", false);
  groups_[id].role = groups_[id].id;
  groups_[id].is_of_exchanges = true;
  return id;
}

void Groups::note_group_rank(Id group, std::int64_t group_rank) {
  groups_[group].highest_group_rank = std::max(groups_[group].highest_group_rank, group_rank);
}

// A rank records only its own transfers, so it is the member at which they all start.
void Groups::note_traffic(std::int64_t rank, const std::vector<JobFacts::Traffic>& traffic) {
  std::map<Id, std::set<std::int64_t>> starts;
  for (const JobFacts::Traffic& moved : traffic) {
    const Id group = find(moved.group);
    note_group_rank(group, std::max(moved.from, moved.to));
    starts[group].insert(moved.from);
  }
  for (const auto& [group, group_ranks] : starts) {
    note_rank(group, rank);
    if (group_ranks.size() == 1) groups_[group].by_group_rank[*group_ranks.begin()] = rank;
  }
}

Member Groups::member(Id id, std::int64_t group_rank) const {
  const Group& group = groups_[id];
  if (group_rank < std::ssize(group.members)) return {group.members[static_cast<std::size_t>(group_rank)]};
  if (const auto found = group.by_group_rank.find(group_rank); found != group.by_group_rank.end())
    return {found->second};

  // The only group of a job holds all its ranks.
  const auto is_used = [](const Group& other) { return !other.captured.empty() && !other.is_of_exchanges; };
  const auto is_same_rank = [](const auto& item) { return item.first == item.second; };
  const auto first_used = std::ranges::find_if(groups_, is_used);
  if (first_used != groups_.end() && std::none_of(first_used + 1, groups_.end(), is_used) &&
      std::ranges::all_of(group.by_group_rank, is_same_rank))
    return {group_rank};

  // PyTorch orders a group by rank, and nothing hints at a member beyond those that were captured.
  if (group.by_group_rank.empty() &&
      std::max(group_rank, group.highest_group_rank) < std::ssize(group.captured))
    return {*std::next(group.captured.begin(), group_rank)};
  return {group_rank, false};
}

std::string Groups::title(Id id) const {
  const Group& group = groups_[id];
  std::string name = group.role;
  if (name.empty() && group.is_known && group.id.size() <= 3) name = group.id;
  if (name.empty()) name = group.id.empty() ? "(nameless)" : "…" + last_digits_of(group.id);
  if (group.members.empty()) return name;
  std::vector<std::int64_t> members = group.members;
  std::ranges::sort(members);
  return fmt::format("{} of {}", name, ranks_text(members));
}

std::string Groups::member_text(const Member& member, Id group) const {
  return member.is_global ? fmt::format("rank {}", member.rank)
                          : fmt::format("member {} of group {}", member.rank, title(group));
}

std::string ranks_text(const std::vector<std::int64_t>& ranks) {
  return fmt::format("rank{} {}", ranks.size() == 1 ? "" : "s", ranges_text(ranks));
}

std::string ranges_text(const std::vector<std::int64_t>& numbers) {
  constexpr std::size_t longest = 40;
  std::string text;
  for (std::size_t first = 0; first < numbers.size();) {
    if (text.size() > longest) return fmt::format("{} and {} more", text, numbers.size() - first);
    std::size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] - 1 == numbers[last]) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ", ", numbers[first]);
    if (last - first < 2) last = first;
    if (last > first) text += fmt::format("-{}", numbers[last]);
    first = last + 1;
  }
  return text;
}

}  // namespace ada
