#include "stages/breakdown/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "core/text/text.hpp"

namespace ada {
namespace {

using Column = BreakdownSummary::Column;
using Line = BreakdownSummary::Line;
using structure::Basis;

constexpr std::size_t most_details = 4;   // of one part, with the line for the rest
constexpr double notable_detail = 0.02;   // of any column
constexpr double notable_outside = 0.05;  // of the window
constexpr std::size_t most_kernel_types = 5;
// Of the matmuls' and attentions' time: how much must have a formula for an exact rate.
constexpr double enough_for_an_exact_rate = 0.9;

// "a, b and c"
std::string listed(std::vector<std::string> items) {
  const std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : fmt::format("{} and {}", fmt::join(items, ", "), last);
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

// The mean over one kind of iteration, or else the sum, of the rows in a column.
std::vector<Nanos> times_in(std::span<const Column> columns, const TimeBreakdown& breakdown,
                            const std::function<bool(const BreakdownRow&)>& counts) {
  std::vector<Nanos> times;
  for (const Column& column : columns) {
    const IterationSummary* kind = column.kind ? breakdown.summary_of(*column.kind) : nullptr;
    Nanos sum = 0;
    for (const BreakdownRow& row : breakdown.rows) {
      if (column.kind && (row.kind != column.kind || row.device != breakdown.device)) continue;
      if (counts(row) && (kind == nullptr || !category::is_left_out(row.category)))
        sum = saturating_add(sum, row.time);
    }
    times.push_back(kind == nullptr ? sum : sum / kind->count);
  }
  return times;
}

// The names that `name_of_row` gives, the one with most time first.
std::vector<std::string_view> names_by_time(
    const TimeBreakdown& breakdown, const std::function<std::string_view(const BreakdownRow&)>& name_of_row) {
  std::map<std::string_view, Nanos> sums;
  for (const BreakdownRow& row : breakdown.rows)
    sums[name_of_row(row)] = saturating_add(sums[name_of_row(row)], row.time);
  sums.erase("");
  std::vector<std::string_view> names;
  names.reserve(sums.size());
  for (const auto& [name, time] : sums) names.push_back(name);
  std::ranges::stable_sort(names, std::greater<>(), [&](std::string_view name) { return sums[name]; });
  return names;
}

bool has_share(const Line& line, std::span<const Column> columns, double share) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (line.times[i] > 0 && fraction(line.times[i], columns[i].total) >= share) return true;
  }
  return false;
}

std::vector<Line> details_of(const Line& whole, TimePart part, std::span<const Column> columns,
                             const TimeBreakdown& breakdown) {
  std::vector<Line> details;
  for (const std::string_view category : names_by_time(
           breakdown, [&](const BreakdownRow& row) { return row.part == part ? row.category : ""; })) {
    Line line{std::string(label_of(part, category)), true,
              times_in(columns, breakdown, [&](const BreakdownRow& row) {
                return row.part == part && row.category == category;
              })};
    if (has_share(line, columns, 0)) details.push_back(std::move(line));
  }
  const auto is_minor = [&](const Line& line) { return !has_share(line, columns, notable_detail); };
  if (std::ranges::all_of(details, is_minor) ||
      (details.size() == 1 && details.front().label == label_of(part, category::unsplit)))
    return {};
  if (details.size() <= most_details && std::ranges::count_if(details, is_minor) <= 1) return details;
  std::erase_if(details, is_minor);
  details.resize(std::min(details.size(), most_details - 1));
  Line rest{"other", true, whole.times};
  for (const Line& detail : details)
    std::ranges::transform(rest.times, detail.times, rest.times.begin(), std::minus());
  details.push_back(std::move(rest));
  return details;
}

std::vector<Line> lines_of(std::span<const Column> columns, const TimeBreakdown& breakdown,
                           const SummarySubject& subject) {
  const bool may_hide_kernels = subject.has_lost_tasks || 2 * subject.in_unseen_graphs > breakdown.whole.free;
  const std::array labels{"Computing", "Communication, not overlapped",
                          may_hide_kernels ? "Idle, or not recorded" : "Idle"};
  std::vector<Line> lines;
  for (const TimePart part : {TimePart::computing, TimePart::communication, TimePart::free}) {
    const Line whole{
        labels[static_cast<std::size_t>(part)], false,
        times_in(columns, breakdown, [part](const BreakdownRow& row) { return row.part == part; })};
    if (!has_share(whole, columns, 0)) continue;
    lines.push_back(whole);
    if (part != TimePart::free || !may_hide_kernels)
      std::ranges::move(details_of(whole, part, columns, breakdown), std::back_inserter(lines));
  }
  return lines;
}

std::vector<Column> with_totals(std::vector<Column> columns, const TimeBreakdown& breakdown) {
  const std::vector<Nanos> totals =
      times_in(columns, breakdown, [](const BreakdownRow& /*row*/) { return true; });
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].total = totals[i];
  return columns;
}

std::vector<Column> columns_of(const TimeBreakdown& breakdown) {
  if (breakdown.kinds.empty() || breakdown.devices.size() > 1) return with_totals({{"in all"}}, breakdown);
  std::vector<Column> columns;
  columns.reserve(breakdown.kinds.size() + 1);
  for (const IterationSummary& kind : breakdown.kinds)
    columns.push_back({fmt::format("per {}", breakdown.noun_for(kind.kind)), kind.kind});
  columns.push_back({"outside them", IterationKind::outside});
  columns = with_totals(std::move(columns), breakdown);
  if (fraction(columns.back().total, breakdown.whole.total()) < notable_outside) columns.pop_back();
  return columns;
}

Verdict with_lines(std::string headline, const Column& column, const TimeBreakdown& breakdown,
                   const SummarySubject& subject) {
  Verdict verdict{.headline = std::move(headline)};
  for (Line& line : lines_of(with_totals({column}, breakdown), breakdown, subject))
    verdict.lines.push_back({line.times.front(), std::move(line.label), line.is_detail});
  return verdict;
}

// "2 prefills and 61 decodes"
std::string iteration_counts(const TimeBreakdown& breakdown, const StepIndex& steps) {
  using enum IterationKind;
  const IterationSummary& first = breakdown.kinds.front();
  if (breakdown.has_steps && breakdown.kinds.size() == 1 && first.count == 1 && first.kind == unknown)
    return "step " + steps.name_of(first.median.number);
  std::vector<std::string> counts;
  for (const IterationKind kind : {prefill, mixed, decode, unknown}) {
    const IterationSummary* own = breakdown.summary_of(kind);
    if (own == nullptr) continue;
    const std::string_view plural = kind == mixed ? "es" : "s";
    counts.push_back(fmt::format("{} {}{}{}", fmt::group_digits(own->count),
                                 kind == unknown && !counts.empty() ? "other " : "", breakdown.noun_for(kind),
                                 own->count == 1 ? "" : plural));
  }
  return listed(std::move(counts));
}

// "Rank 0: 3 steps of 24 layers, in 74.9 ms."
std::string opening_sentence(const TimeBreakdown& breakdown, const SummarySubject& subject) {
  std::string text = subject.rank ? fmt::format("rank {}: ", *subject.rank) : "";
  const std::string time = fmt::format("{} {}{}", duration_text(breakdown.whole.total()),
                                       breakdown.devices.size() > 1
                                           ? fmt::format("summed over {} devices", breakdown.devices.size())
                                           : "on the device",
                                       subject.has_window ? " within the window" : "");
  if (breakdown.kinds.empty()) return capitalised(text + time + '.');
  text += iteration_counts(breakdown, subject.steps);
  if (subject.model != nullptr && subject.model->layers)
    text += fmt::format(" ({})", counted(*subject.model->layers, "layer"));
  if (std::ranges::all_of(breakdown.kinds, [](const auto& kind) { return kind.replayed == kind.count; }))
    text += ", with graph replay";
  const bool is_one =
      breakdown.kinds.front().count == 1 && breakdown.kinds.front().total == breakdown.whole.total();
  return capitalised(is_one ? text + '.' : fmt::format("{}; {}.", text, time));
}

std::string basis_sentence(const TimeBreakdown& breakdown, const SummarySubject& subject) {
  const structure::Structure* model = subject.model;
  if (model == nullptr) return {};
  if (model->basis == Basis::none && subject.has_pattern)
    return "--iteration-at matches no host span or kernel that begins a whole iteration.";
  if (model->basis == Basis::none) {
    return fmt::format(
        "{}No whole iteration was found; --iteration-at can name the span or kernel that begins each.",
        model->layers ? fmt::format("A pass has {}. ", counted(*model->layers, "layer")) : "");
  }
  if (breakdown.kinds.empty()) return "The filters keep no whole iteration.";
  constexpr auto sources = std::to_array<std::string_view>(
      {"by --iteration-at", "", "from the host's ranges", "from the kernels' order"});
  std::string text;
  if (model->basis != Basis::marks)
    text = fmt::format("The iterations were found {}.", sources[static_cast<std::size_t>(model->basis)]);
  if (model->partial > 0) {
    text += fmt::format("{}The capture cuts off {}.", text.empty() ? "" : " ",
                        counted(model->partial, breakdown.has_steps ? "more step" : "more iteration"));
  }
  return text;
}

// ", at 171 TFLOPS (63% of the peak of 271)"
std::string achieved_rate(const IterationSummary& kind) {
  const std::optional<double> tflops = kind.tflops();
  if (!tflops) return {};

  const std::optional<double> of_peak = kind.of_peak();
  return fmt::format(
      ", at {} TFLOPS{}{}", rate_text(*tflops),
      kind.covered_share < enough_for_an_exact_rate ? " or more" : "",
      of_peak ? fmt::format(" ({} of the peak of {})", percent_text(*of_peak), rate_text(*tflops / *of_peak))
              : "");
}

// "A decode of 32 tokens takes 14.2 ms (median; from 13.9 ms to 19.8 ms)."
std::string kind_sentence(const IterationSummary& kind, const TimeBreakdown& breakdown) {
  const std::string_view noun = breakdown.noun_for(kind.kind);
  std::string text = noun == "iteration" ? "An " : "A ";
  if (kind.count == 1) text = "The ";
  if (kind.kind == IterationKind::unknown && breakdown.kinds.size() > 1) text = "Another ";
  text += noun;
  if (kind.passes > 1) text += fmt::format(" of {} micro-batches", kind.passes);
  if (kind.median.tokens > 0) text += " of " + counted(kind.median.tokens, "token");
  if (breakdown.devices.size() > 1) text += fmt::format(" on device {}", breakdown.device);
  text += " takes " + duration_text(kind.median_time());
  const std::string fastest = duration_text(kind.fastest);
  if (const std::string slowest = duration_text(kind.slowest.usual().total()); fastest != slowest)
    text += fmt::format(" (median; from {} to {})", fastest, slowest);
  return text + achieved_rate(kind) + '.';
}

std::string left_out_sentence(const TimeBreakdown& breakdown) {
  Nanos stalled = 0;
  Nanos between = 0;
  for (const BreakdownRow& row : breakdown.rows) {
    if (row.kind == IterationKind::outside) continue;
    if (row.category == category::stall) stalled += row.time;
    if (row.category == category::between_requests) between += row.time;
  }
  std::int64_t stalls = 0;
  for (const Stall stall : breakdown.stalls.all()) stalls += stall.iteration == no_step ? 0 : 1;
  std::vector<std::string> parts;
  if (stalled > 0)
    parts.push_back(fmt::format("{} of {}{}", counted(std::max<std::int64_t>(stalls, 1), "stall"),
                                duration_text(stalled), stalls > 1 ? " in all" : ""));
  if (between > 0) parts.push_back(fmt::format("{} between requests", duration_text(between)));
  return parts.empty() ? "" : fmt::format("These times leave out {}.", listed(std::move(parts)));
}

// "Outside the layers: loss 101 ms, LM head 63 ms."
std::string outer_parts_sentence(const TimeBreakdown& breakdown) {
  constexpr double notable_outer_part = 0.05;
  if (breakdown.kinds.empty()) return {};
  const IterationSummary& kind = breakdown.kinds.front();
  std::vector<std::string> parts;
  for (const auto& [name, count, total] : kind.parts) {
    if (!name.starts_with("layers") && name != "other" &&
        fraction(total, kind.median_time()) >= notable_outer_part)
      parts.push_back(fmt::format("{} {}", name, duration_text(total)));
  }
  if (parts.empty()) return {};
  return fmt::format("Kernels outside the layers of the median {}: {}.", breakdown.noun_for(kind.kind),
                     fmt::join(parts, ", "));
}

}  // namespace

std::string rate_text(double rate) {
  return rate >= 100 ? fmt::format("{}", fmt::group_digits(std::llround(rate))) : fmt::format("{:.3g}", rate);
}

std::string_view label_of(TimePart part, std::string_view name) {
  constexpr auto labels = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"move", "copies and casts"},
       {"reduce", "reductions"},
       {"routing", "MoE routing"},
       {"exchange", "exchanges with other ranks"},
       {"other", "kernels of no known family"},
       {category::transfer, "transfers"},
       {category::wait, "waiting for other ranks"},
       {category::bubble, "waiting in send or receive"},
       {category::host, "waiting for the host"},
       {category::launched, "after the kernel's launch"},
       {category::unlinked, "no launch recorded"},
       {category::short_gaps, "gaps under 1 ms"},
       {category::long_gaps, "gaps of 1 ms or more"},
       {category::stall, "stalls"},
       {category::between_requests, "between requests"}});
  if (name == category::unsplit)
    return part == TimePart::communication ? "transfers or waiting" : "no details recorded";
  const auto* known = std::ranges::find(labels, name, &std::pair<std::string_view, std::string_view>::first);
  return known == labels.end() ? name : known->second;
}

BreakdownSummary summary_of(const TimeBreakdown& breakdown, const SummarySubject& subject) {
  BreakdownSummary summary{
      .headline = {opening_sentence(breakdown, subject), basis_sentence(breakdown, subject)},
      .columns = columns_of(breakdown)};
  for (const IterationSummary& kind : breakdown.kinds) {
    summary.headline.push_back(kind_sentence(kind, breakdown));
    summary.of_kinds.push_back(with_lines(summary.headline.back(), {.kind = kind.kind}, breakdown, subject));
  }
  summary.headline.push_back(left_out_sentence(breakdown));
  summary.headline.push_back(outer_parts_sentence(breakdown));
  std::erase(summary.headline, "");
  summary.lines = lines_of(summary.columns, breakdown, subject);

  const auto type_in = [](const BreakdownRow& row) {
    return row.part == TimePart::computing && !category::is_left_out(row.category)
               ? std::string_view(row.name)
               : "";
  };
  for (const std::string_view type : names_by_time(breakdown, type_in)) {
    if (summary.kernel_types.size() == most_kernel_types) break;
    summary.kernel_types.push_back({std::string(type), false,
                                    times_in(summary.columns, breakdown,
                                             [&](const BreakdownRow& row) { return type_in(row) == type; })});
  }
  return summary;
}

Verdict verdict_of(const TimeBreakdown& breakdown, const SummarySubject& subject) {
  return with_lines(fmt::format("{}", fmt::join(breakdown.summary.headline, " ")), {}, breakdown, subject);
}

}  // namespace ada
