#include "stages/overview/breakdown_tree.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "stages/breakdown/summary.hpp"

namespace ada {
namespace {

using BreakdownRows = std::vector<const BreakdownRow*>;

// The mean of some rows over `count` iterations.
BreakdownNode mean_node(const BreakdownRows& rows, std::int64_t count, BreakdownNode node) {
  for (const BreakdownRow* row : rows) {
    node.time = saturating_add(node.time, row->time);
    if (!row->finding.empty())
      node.claims[row->finding] = saturating_add(node.claims[row->finding], row->time);
  }
  node.time /= count;
  for (auto& [finding, time] : node.claims) time /= count;
  return node;
}

template <class Key, class Field>
std::map<Key, BreakdownRows> rows_by(const BreakdownRows& rows, Field field) {
  std::map<Key, BreakdownRows> groups;
  for (const BreakdownRow* row : rows) groups[row->*field].push_back(row);
  return groups;
}

}  // namespace

std::vector<BreakdownNode> breakdown_tree(const TimeBreakdown& breakdown, std::size_t column) {
  const BreakdownSummary& summary = breakdown.summary;
  const std::optional<IterationKind> kind = summary.columns[column].kind;
  const IterationSummary* iterations = kind ? breakdown.summary_of(*kind) : nullptr;
  const std::int64_t count = iterations == nullptr ? 1 : iterations->count;
  BreakdownRows rows;
  for (const BreakdownRow& row : breakdown.rows) {
    if (kind && (row.kind != kind || row.device != breakdown.device)) continue;
    if (iterations == nullptr || !category::is_left_out(row.category)) rows.push_back(&row);
  }

  std::vector<BreakdownNode> nodes{mean_node(rows, count, {})};
  std::vector<BreakdownNode> leaves;
  auto line = summary.lines.begin();
  for (const auto& [part, of_part] : rows_by<TimePart>(rows, &BreakdownRow::part)) {
    BreakdownNode whole = mean_node(of_part, count, {.key = name_of(part)});
    // The summary has a line for each part that takes time, in the same order.
    line = std::find_if(line, summary.lines.end(),
                        [&](const auto& one) { return !one.is_detail && one.times[column] > 0; });
    if (whole.time == 0 || line == summary.lines.end()) continue;
    whole.label = (line++)->label;
    const std::size_t parent = nodes.size();
    nodes.push_back(std::move(whole));
    for (const auto& [key, of_category] : rows_by<std::string_view>(of_part, &BreakdownRow::category)) {
      for (const auto& [name, of_name] : rows_by<std::string_view>(of_category, &BreakdownRow::name))
        leaves.push_back(mean_node(of_name, count, {.parent = nodes.size(), .label = name}));
      nodes.push_back(mean_node(of_category, count, {parent, label_of(part, key), key}));
    }
  }
  std::ranges::stable_sort(leaves, std::greater<>(), &BreakdownNode::time);
  nodes.insert(nodes.end(), leaves.begin(), leaves.end());
  return nodes;
}

}  // namespace ada
