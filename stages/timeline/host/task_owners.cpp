#include "stages/timeline/host/task_owners.hpp"

#include <algorithm>
#include <tuple>

#include "core/model/limits.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada {

TaskOwners::TaskOwners(const Catalog& catalog, std::span<const KindFacts> facts, CallStacks& stacks,
                       const IssueSorter& issues, const BackwardSorter& backward, const Budget& budget,
                       TaskLaunchers* launchers)
    : catalog_(catalog),
      facts_(facts),
      stacks_(stacks),
      issue_(issues.cursor()),
      backward_(backward.cursor()),
      origin_of_pair_(budget, Budget::Cache::links),
      launchers_(launchers) {
  for (const SpanKind& kind : catalog.kinds()) {
    is_module_.push_back(!torch::module_class(catalog.ops[kind.op]).empty());
    is_autograd_node_.push_back(torch::is_autograd_node(catalog.ops[kind.op]));
  }
}

void TaskOwners::take_points_before(Nanos time) {
  while (true) {
    const Nanos link = backward_ ? backward_->time : forever;
    next_time_ = std::min(link, issue_ ? issue_->time : forever);
    if (next_time_ >= time) return;
    if (link == next_time_) {
      take(*backward_);
      backward_.advance();
    } else {
      take(*issue_);
      issue_.advance();
    }
  }
}

void TaskOwners::take(const IssuePoint& issue) {
  const auto [pass, module, op, range, source] = owner_at(issue.track, issue.time);
  const OwnerKey key{static_cast<NameId>(pass), module, op, range, source};
  if (issue.duration != IssuePoint::not_counted) totals_[key].add(issue.duration);
  limits::distinct_names.check(std::max(totals_.size(), launcher_ids_.size()));
  if (launchers_ == nullptr) return;
  const auto [known, is_new] =
      launcher_ids_.try_emplace(key, static_cast<std::uint32_t>(launcher_ids_.size() + 1));
  if (is_new) launchers_->all.push_back(names_of(key));
  launchers_->of_task.set(issue.task, known->second);
}

// The link ends at a backward node. The engine's span around the node also holds the sums that follow it.
void TaskOwners::take(const BackwardEnd& end) {
  if (end.is_forward) {
    const Owner owner = owner_at(end.track, end.time);
    const auto [known, is_new] =
        origin_ids_.try_emplace({owner.module, owner.source}, static_cast<std::uint32_t>(origins_.size()));
    if (is_new) origins_.push_back(known->first);
    origin_of_pair_.set(end.pair, known->second);
    return;
  }
  const std::span open = stacks_.open_on(end.track);
  const auto node = std::ranges::find_if(open.rbegin(), open.rend(), [&](const CallStacks::OpenSpan& span) {
    return span.end > end.time && facts_[span.kind].call.is_backward_node;
  });
  if (node != open.rend()) node->origin = origin_of_pair_[end.pair];
}

bool TaskOwners::is_backward(KindId span) const {
  const CallTraits& traits = facts_[span].call;
  return traits.is_backward_node || (traits.is_of_framework && is_autograd_node_[span]);
}

TaskOwners::Owner TaskOwners::owner_at(TrackId track, Nanos time) {
  Owner owner;
  std::uint32_t origin = 0;
  for (const CallStacks::OpenSpan& span : stacks_.open_on(track)) {
    if (span.end <= time) continue;
    const CallTraits& traits = facts_[span.kind].call;
    const SpanKind& names = catalog_.kinds()[span.kind];
    if (traits.is_optimizer_step) owner.pass = Pass::optimizer;
    if (is_backward(span.kind)) owner.pass = std::max(owner.pass, Pass::backward);
    if (is_module_[span.kind]) owner.module = inner_module(owner.module, span.kind);
    if (traits.is_range || (traits.is_range_outside_ops && owner.op == no_name)) owner.range = names.owner;
    if (traits.is_op && owner.op == no_name) owner.op = names.owner;
    if (names.detail != no_name) owner.source = names.detail;
    if (span.origin != 0) origin = span.origin;
  }
  if (owner.module == no_name && origin != 0) {
    owner.module = origins_[origin].first;
    if (origins_[origin].second != no_name) owner.source = origins_[origin].second;
  }
  return owner;
}

NameId TaskOwners::inner_module(NameId outer, KindId span) {
  return find_or_add(inner_modules_, {outer, span}, [&] {
    std::string path(modules_[outer]);
    path.append(path.empty() ? "" : "/").append(torch::module_class(catalog_.ops[catalog_.kinds()[span].op]));
    return modules_.intern(std::string_view(path).substr(0, limits::name_length.most));
  });
}

OwnedTime TaskOwners::names_of(const OwnerKey& key) const {
  constexpr std::array passes{"forward", "backward", "optimizer"};
  return {passes[key[0]], std::string(modules_[key[1]]), std::string(catalog_.ops[key[2]]),
          std::string(catalog_.ops[key[3]]), std::string(catalog_.details[key[4]])};
}

std::vector<OwnedTime> TaskOwners::result(const Durations& unlaunched) const {
  std::vector<OwnedTime> rows;
  for (const auto& [key, time] : totals_) {
    OwnedTime& row = rows.emplace_back(names_of(key));
    row.count = time.count;
    row.total = time.total;
  }
  if (unlaunched.count > 0) rows.push_back({.count = unlaunched.count, .total = unlaunched.total});
  std::ranges::sort(rows, [](const OwnedTime& a, const OwnedTime& b) {
    return std::tie(b.total, a.pass, a.module, a.op, a.range, a.source) <
           std::tie(a.total, b.pass, b.module, b.op, b.range, b.source);
  });
  return rows;
}

}  // namespace ada
