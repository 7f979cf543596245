#include "stages/diff/iteration_change.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>

#include "stages/breakdown/summary.hpp"

namespace ada {
namespace {

using Figure = Series::Figure;

// The iterations of one side that are compared.
struct ComparedSide {
  const Run& run;
  IterationKind kind;

  [[nodiscard]] Spread operator()(Figure figure, std::int64_t tokens = Series::any_tokens) const {
    return run.spread_of({kind, figure, tokens});
  }
  [[nodiscard]] std::int64_t count(std::int64_t tokens = Series::any_tokens) const {
    return (*this)(Figure::usual, tokens).of_all_ranks.count;
  }

  // The rows of a part in a mean iteration, summed by what `name_of_row` calls them.
  template <class Name>
  [[nodiscard]] NamedTimes rows_by(TimePart part, Name name_of_row) const {
    NamedTimes times;
    if (!run.rows.contains(kind)) return times;
    for (const auto& [row, sum] : run.rows.at(kind)[static_cast<std::size_t>(part)])
      add_times({{name_of_row(row), sum.time}}, times);
    for (auto& [name, time] : times) time /= count();
    return times;
  }
};

// For each token count that both sides have, its weight. If the sides have the same mix of counts or share
// none, all iterations are compared at once.
std::map<std::int64_t, double> token_weights(const ComparedSide& before, const ComparedSide& after) {
  std::map<std::int64_t, double> weights;
  double sum = 0;
  for (const auto& [series, spread] : before.run.spreads) {
    if (series.kind != before.kind || series.figure != Figure::usual || series.tokens == Series::any_tokens)
      continue;
    const double shared = std::min(fraction(before.count(series.tokens), before.count()),
                                   fraction(after.count(series.tokens), after.count()));
    if (shared > 0) sum += weights[series.tokens] = shared;
  }
  const auto is_like_the_other = [&](const ComparedSide& side) {
    return std::abs(sum - fraction(side(Figure::tokens).of_all_ranks.count, side.count())) < 1e-9;
  };
  if (weights.empty() || (is_like_the_other(before) && is_like_the_other(after)))
    return {{Series::any_tokens, 1}};
  for (auto& [tokens, weight] : weights) weight /= sum;
  return weights;
}

// With too few iterations, a stall cannot be told from one that recurs, so it counts in full. So does the
// host's time before a step's first kernel, which the device's time of a single step leaves out.
void set_mean(const ComparedSide& before, const ComparedSide& after, Figure judged, IterationChange& change) {
  const auto has_few = [](const ComparedSide& side) {
    return std::ranges::all_of(
        side.run.ranks, [](const Run::Rank& rank) { return rank.iterations < Spread::fewest_to_trim; });
  };
  const bool is_short = has_few(before) || has_few(after);
  if (change.kind == whole_run ||
      (!is_short && std::min(change.spreads[0].count, change.spreads[1].count) < Spread::fewest_to_trim))
    return;
  const auto means_of = [&](Figure figure) {
    return BeforeAfter{before(figure).trimmed_mean, after(figure).trimmed_mean};
  };
  if (change.shared_token_counts > 0) {
    const BeforeAfter stalls = judged == Figure::usual ? means_of(Figure::stall) : BeforeAfter();
    change.mean = {saturating_add(change.median.before, stalls.before),
                   saturating_add(change.median.after, stalls.after)};
    return;
  }
  change.is_mean_on_host =
      judged == Figure::usual && is_short && before(Figure::host).count > 0 && after(Figure::host).count > 0;
  const Figure whole_time = change.is_mean_on_host ? Figure::host : Figure::with_stalls;
  change.mean = means_of(judged == Figure::usual ? whole_time : judged);
}

// Categories depend on what was recorded: without a timeline, idle time has no causes.
int detail_level_of(const NamedTimes& categories) {
  const auto largest = std::ranges::max_element(categories, {}, &NamedTimes::value_type::second);
  if (largest->first == category::unsplit) return 0;
  return largest->first == category::short_gaps || largest->first == category::long_gaps ? 1 : 2;
}

void compare_part_details(const ComparedSide& before, const ComparedSide& after, TimePart part,
                          IterationChange::Part& change) {
  const auto category_of = [](const RowKey& row) { return row.detail; };
  const auto name_of_row = [part](const RowKey& row) {
    if (row.name.empty()) return std::string(label_of(part, row.detail));
    // A collective's name ends with the role of its group, which only some captures know.
    if (part == TimePart::communication) return row.name.substr(0, row.name.find(' '));
    if (part == TimePart::computing) return row.name;
    return row.detail == category::long_gaps ? "long gaps before " + row.name
                                             : fmt::format("{} ({})", row.name, label_of(part, row.detail));
  };
  const NamedTimes old = before.rows_by(part, category_of);
  const NamedTimes now = after.rows_by(part, category_of);
  const bool are_alike = old.empty() || now.empty() || detail_level_of(old) == detail_level_of(now);
  if (are_alike) change.categories = compare(old, now);
  if (are_alike || part == TimePart::communication)
    change.names = compare(before.rows_by(part, name_of_row), after.rows_by(part, name_of_row));
}

std::vector<IterationChange::RankChange> rank_changes(const ComparedSide& before, const ComparedSide& after) {
  const auto ranks_of = [](const ComparedSide& side) {
    std::map<std::int64_t, const Run::Rank*> ranks;
    for (const Run::Rank& rank : side.run.ranks) {
      if (rank.number && rank.sums.contains(side.kind)) ranks[*rank.number] = &rank;
    }
    return ranks;
  };
  const auto mean_of = [](const Run::Sums& sums) {
    const std::int64_t count = std::max<std::int64_t>(1, sums.iterations);
    return TimeParts{sums.time.computing / count, sums.time.communication / count, sums.time.free / count,
                     sums.time.exchange / count};
  };
  // A rank's kernel types are of its whole capture, which stands for an iteration if all are of one kind.
  const auto types_of = [&](const Run::Rank& rank, IterationKind kind) {
    NamedTimes types = kind == whole_run || rank.sums.size() == 2 ? rank.kernel_types : NamedTimes();
    const double share =
        fraction(mean_of(rank.sums.at(kind)).computing, rank.sums.at(whole_run).time.computing);
    for (auto& [type, time] : types) time = scaled(time, share);
    return types;
  };
  std::vector<IterationChange::RankChange> changes;
  join_by_key(ranks_of(before), ranks_of(after), [&](std::int64_t rank, const auto* old, const auto* now) {
    if (old == nullptr || now == nullptr) return;
    changes.push_back(
        {rank, mean_of((*now)->sums.at(after.kind)).less(mean_of((*old)->sums.at(before.kind)))});
    const std::array types{types_of(**old, before.kind), types_of(**now, after.kind)};
    if (types[0].empty() || types[1].empty()) return;
    const std::vector<Change> all = compare(types[0], types[1]);
    for (const Nanos direction : {1, -1}) {
      if (const Change* type = largest_along(all, direction)) changes.back().types.push_back(*type);
    }
  });
  if (changes.size() == 1) return {};
  std::ranges::stable_sort(changes, std::greater<>(), &IterationChange::RankChange::own);
  return changes;
}

// A mean iteration's kernels by op and module. Ops that stand for each other share a common name.
struct OwnerTimes {
  OwnerTimes(const ComparedSide& side, std::map<std::string, std::vector<std::string>>& names) {
    const double iterations =
        side.kind == whole_run ? static_cast<double>(side.count()) : side.run.owned_iterations;
    if (iterations == 0 || (side.kind != whole_run && side.run.kinds().size() > 1)) return;
    for (const auto& [owner, sum] : side.run.owners) {
      const Nanos time = scaled(sum.time, 1 / iterations);
      const std::string op = owner.name.empty() ? "(no op)" : owner.name;
      const std::string common = common_name_of(op);
      if (std::ranges::count(names[common], op) == 0) names[common].push_back(op);
      add_times({{common, time}}, ops);
      add_times({{owner.detail.empty() ? "(no module)" : owner.detail, time}}, modules);
      if (!owner.detail.empty()) add_times({{owner.detail, time}}, modules_of_op[common]);
      share_with_op += static_cast<double>(owner.name.empty() ? -time : time);
    }
  }

  NamedTimes ops;
  NamedTimes modules;
  std::map<std::string, NamedTimes> modules_of_op;
  double share_with_op = 0;  // positive if most of the time has an op
};

void compare_owners(const ComparedSide& before, const ComparedSide& after, IterationChange& change) {
  std::map<std::string, std::vector<std::string>> names;
  OwnerTimes old(before, names);
  OwnerTimes now(after, names);
  // Under graph replay, the few kernels that have an op say nothing of the rest.
  if (old.share_with_op <= 0 || now.share_with_op <= 0) return;
  const bool has_modules = !old.modules_of_op.empty() && !now.modules_of_op.empty();
  if (has_modules) change.by_module = compare(old.modules, now.modules);
  change.by_op = compare(old.ops, now.ops);
  for (Change& op : change.by_op) {
    const std::vector<Change> modules = compare(old.modules_of_op[op.name], now.modules_of_op[op.name]);
    const Change* module = has_modules ? largest_along(modules, op.delta()) : nullptr;
    if (module != nullptr && std::abs(module->delta()) > std::abs(op.delta()) / 2) op.detail = module->name;
    op.name = fmt::format("{}", fmt::join(names[op.name], " / "));
  }
}

}  // namespace

bool IterationChange::is_within_spread() const {
  const auto& [old, now] = spreads;
  // Of two iterations, the last is often shorter only because no gap follows it.
  return has_spread() && std::max(old.count, now.count) >= Spread::fewest_to_trim &&
         std::max(old.low, now.low) <= std::min(old.high, now.high) &&
         std::abs(median.delta()) <= std::max(old.high - old.low, now.high - now.low);
}

IterationChange compare_iterations(const Run& before, IterationKind old_kind, const Run& after,
                                   IterationKind new_kind, Figure judged) {
  const ComparedSide old{before, old_kind};
  const ComparedSide now{after, new_kind};
  IterationChange change{.kind = std::max(old_kind, new_kind),
                         .has_steps = before.has_steps && after.has_steps,
                         .spreads = {old(judged), now(judged)}};
  if (old(Figure::tokens).count > 0 && now(Figure::tokens).count > 0)
    change.tokens = {old(Figure::tokens).of_all_ranks.each(), now(Figure::tokens).of_all_ranks.each()};

  const std::map<std::int64_t, double> weights = token_weights(old, now);
  if (!weights.contains(Series::any_tokens)) change.shared_token_counts = std::ssize(weights);
  constexpr std::array part_figures{Figure::computing, Figure::communication, Figure::free};
  for (const auto& [tokens, weight] : weights) {
    for (const auto& [sum, figure] : {std::pair(&change.usual, Figure::usual), {&change.median, judged}}) {
      sum->before += scaled(old(figure, tokens).median, weight);
      sum->after += scaled(now(figure, tokens).median, weight);
    }
    for (std::size_t i = 0; i < part_figures.size(); ++i) {
      change.parts[i].name = time_part_names[i];
      change.parts[i].before.time += scaled(old(part_figures[i], tokens).of_all_ranks.each(), weight);
      change.parts[i].after.time += scaled(now(part_figures[i], tokens).of_all_ranks.each(), weight);
    }
  }
  set_mean(old, now, judged, change);

  // The details are of all iterations of the kind, so they would mostly show the other mix of tokens.
  if (change.shared_token_counts > 0 && change.tokens && !change.tokens->is_within_a_tenth()) return change;
  for (std::size_t i = 0; i < change.parts.size(); ++i)
    compare_part_details(old, now, static_cast<TimePart>(i), change.parts[i]);
  change.ranks = rank_changes(old, now);
  compare_owners(old, now, change);
  return change;
}

}  // namespace ada
