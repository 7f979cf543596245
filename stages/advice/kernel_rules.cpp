// What could make the computing shorter.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/rules.hpp"
#include "stages/breakdown/summary.hpp"

namespace ada::rules {
namespace {

using structure::Efficiency;
using structure::Family;

constexpr std::size_t most_repeated_runs = 3;
constexpr std::size_t most_names_of_a_run = 4;
// A series that repeats less often in an iteration is not a part of each layer.
constexpr double fewest_runs_of_an_iteration = 2.5;
constexpr std::size_t most_unknown_kernels = 3;

// Only a kernel with this much to compute, and this many operations for each byte, is held to the best rate.
constexpr double flops_of_a_large_kernel = 4e9;
constexpr double flops_a_byte_bound_by_computing = 300;
// With fewer operations for each byte, a matmul waits for memory.
constexpr double flops_a_byte_bound_by_memory = 100;
// A shape is slow below this share of the best rate.
constexpr double share_of_the_best_rate = 0.5;
// A family's rate is given if formulas cover this share of its time.
constexpr double share_with_a_formula = 0.8;

Proposal run_proposal(std::string key, std::uint64_t id, std::string_view subject,
                      const DeviceEvidence& evidence) {
  const booking::KernelRun& run = evidence.clues.runs.at(id);
  Proposal proposal{std::move(key),
                    evidence.ledger.unclaimed([id](const LedgerEntry& entry) { return entry.run == id; })};
  const TextUnit unit = evidence.unit_of(proposal.claim);
  proposal.text = fmt::format("{} runs as {} kernels, {}{}, and takes {}.", subject,
                              std::llround(fraction(run.kernels, run.count)), unit.count(run.count, "time"),
                              unit.suffix, unit.time(proposal.claim.time));
  if (const auto site = evidence.clues.run_sites.find(id);
      site != evidence.clues.run_sites.end() && !site->second.source.empty())
    proposal.text += fmt::format(" It begins at {}.", site->second.source);
  proposal.saving = std::llround(static_cast<double>(proposal.claim.time) * fraction(run.saving, run.time));
  return proposal;
}

// "Cast, Mul, Add". A GPU's kernels have names that say less than those of their ops.
std::string names_in_run(std::uint64_t id, const DeviceEvidence& evidence) {
  std::vector<std::string> names;
  const auto add = [&names](std::string name) {
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  };
  const booking::KernelRun& run = evidence.clues.runs.at(id);
  bool has_templates = false;
  for (const std::uint32_t signature : run.signatures) {
    const std::string_view type = evidence.index.work_of(signature).type;
    const std::size_t space = type.rfind("::");
    has_templates = has_templates || space != std::string_view::npos;
    add(kernel_text(space == std::string_view::npos ? type : type.substr(space + 2)));
  }
  if (const auto site = evidence.clues.run_sites.find(id);
      site != evidence.clues.run_sites.end() && !site->second.ops.empty() && has_templates) {
    names.clear();
    for (const std::string& op : site->second.ops) add(kernel_text(op));
  }
  const std::size_t shown = std::min(names.size(), most_names_of_a_run);
  return fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? " and more" : "");
}

bool is_bound_by_computing(const Efficiency& row) {
  return row.flops && row.bytes && row.total > 0 && *row.flops >= flops_of_a_large_kernel &&
         *row.flops >= flops_a_byte_bound_by_computing * *row.bytes;
}

// " They reach 171 TFLOPS: 63% of the peak of 271."
std::string rate_sentence(Family family, std::string_view subject, const Claim& claim,
                          const DeviceEvidence& evidence) {
  if (!evidence.work->structure) return {};
  const structure::Structure& model = *evidence.work->structure;
  if (!model.has_shapes) return " A capture with shapes would give their rate.";
  const IterationSummary* kind = evidence.breakdown.summary_of(claim.main_kind());
  // Kinds of iteration differ in their shapes, so each has the rate of its own median.
  if (kind != nullptr && (evidence.breakdown.kinds.size() > 1 || kind->kind == IterationKind::decode)) {
    const structure::WorkDone& work = kind->work;
    const Nanos all = claim.by_kind[static_cast<std::size_t>(kind->kind)] / kind->count;
    if (family != Family::matmul || fraction(work.matmul_time, all) < share_with_a_formula) return {};
    const auto time = static_cast<double>(work.matmul_time);
    if (kind->kind != IterationKind::decode ||
        work.matmul_flops >= flops_a_byte_bound_by_memory * work.matmul_bytes)
      return fmt::format(" {} reach {} TFLOPS.", subject, rate_text(work.matmul_flops / time / 1e3));
    return fmt::format(" {} read {} GB/s, mostly weights. Only a larger batch or smaller weights can help.",
                       subject, rate_text(work.matmul_bytes / time));
  }

  double time = 0;
  double flops = 0;
  double at_peak = 0;  // NaN if a peak is not known
  for (const Efficiency row : model.efficiency.all()) {
    if (row.family != family || !row.flops) continue;
    time += static_cast<double>(row.total);
    flops += *row.flops * static_cast<double>(row.count);
    at_peak += row.of_peak().value_or(std::nan("")) * static_cast<double>(row.total);
  }
  const auto all = std::ranges::find(model.families, name_of(family), &structure::PartTime::name);
  if (all == model.families.end() || time < share_with_a_formula * static_cast<double>(all->total) ||
      time == 0)
    return {};
  const double tflops = flops / time / 1e3;
  return fmt::format(" {} reach {} TFLOPS{}.", subject, rate_text(tflops),
                     at_peak > 0 ? fmt::format(": {} of the peak of {}", percent_text(at_peak / time),
                                               rate_text(tflops * time / at_peak))
                                 : "");
}

std::string family_text(std::string_view category, const Claim& claim, bool is_rest,
                        const DeviceEvidence& evidence) {
  const TextUnit unit = evidence.unit_of(claim);
  const std::string time = unit.time_with_suffix(claim.time);
  const std::vector<Claim::NamedTime> types = claim.by();
  if (types.empty()) return fmt::format("Computing takes {}. {}", time, evidence.only_totals_text());
  if (category == name_of(Family::other)) {
    std::vector<std::string> names;
    for (const auto& [name, own] : std::span(types).first(std::min(types.size(), most_unknown_kernels)))
      names.push_back(fmt::format("{} ({})", kernel_text(name), unit.time(own)));
    return fmt::format("Kernels of no known family take {}: {}.", time, fmt::join(names, ", "));
  }
  const std::string_view label = label_of(TimePart::computing, category);
  const bool is_a_plural = category == name_of(Family::move) || category == name_of(Family::reduce);
  std::string text = fmt::format("{} {}{} take {}.", is_rest ? "The other" : "The", label,
                                 is_a_plural ? "" : " kernels", time);
  for (const Family family : {Family::matmul, Family::attention}) {
    if (category == name_of(family))
      text +=
          rate_sentence(family, is_rest ? fmt::format("All {} kernels", category) : "They", claim, evidence);
  }
  const LedgerEntry& largest = *claim.entries.front();
  const TaskWork work = evidence.index.work_of(largest.signature);
  if (work.input_shapes.empty() || largest.has_other_shapes) {
    const bool has_ops = evidence.timeline != nullptr && evidence.timeline->contents.ops;
    return text + (has_ops ? " device_time.csv shows the ops behind them."
                           : " A timeline with ops would show what calls them.");
  }
  const Claim shape = evidence.ledger.unclaimed([&](const LedgerEntry& entry) {
    return entry.signature == largest.signature && entry.category == category;
  });
  return text + fmt::format(" The largest is {}, with {} of that.", kernel_text(work.type, work.input_shapes),
                            percent_text(fraction(shape.time, claim.time)));
}

}  // namespace

std::vector<Proposal> known_fusions(const DeviceEvidence& evidence) {
  std::vector<Proposal> proposals;
  for (const auto& [id, run] : evidence.clues.runs) {
    if (run.fusion == nullptr) continue;
    std::string subject(run.fusion->what);
    subject[0] = static_cast<char>(std::toupper(subject[0]));
    Proposal& proposal = proposals.emplace_back(
        run_proposal(fmt::format("fusable_{}", run.fusion->key), id, subject, evidence));
    proposal.action = fmt::format("Fuse {}", run.fusion->what);
    proposal.action += evidence.recommendations().names_fused_ops ? fmt::format(": {}", run.fusion->remedy)
                                                                  : " into one kernel";
  }
  return proposals;
}

std::vector<Proposal> slow_shape(const DeviceEvidence& evidence) {
  if (!evidence.work->structure) return {};
  const auto rows = evidence.work->structure->efficiency.all();
  std::map<std::pair<Family, std::string_view>, double> best_rates;
  for (const Efficiency row : rows) {
    if (!is_bound_by_computing(row)) continue;
    double& best = best_rates[{row.family, row.data_type}];
    best = std::max(best, row.tflops().value_or(0));
  }
  const auto share_of_best = [&](const Efficiency& row) {
    return is_bound_by_computing(row) ? row.tflops().value_or(0) / best_rates[{row.family, row.data_type}]
                                      : 1;
  };
  std::optional<Efficiency> slowest;
  double most_lost = 0;
  for (const Efficiency row : rows) {
    const double share = share_of_best(row);
    const double lost = static_cast<double>(row.total) * (1 - share);
    if (share > share_of_the_best_rate || lost <= most_lost) continue;
    slowest = row;
    most_lost = lost;
  }
  if (!slowest) return {};

  Claim claim = evidence.ledger.unclaimed([&](const LedgerEntry& entry) {
    return entry.part == TimePart::computing && entry.name == slowest->type && !entry.has_other_shapes &&
           evidence.index.work_of(entry.signature).input_shapes == slowest->input_shapes;
  });
  const std::string kernel = kernel_text(slowest->type, slowest->input_shapes);
  std::string text =
      fmt::format("{} takes {}, at {} TFLOPS. The best {} here reaches {}.", kernel,
                  evidence.time_text(claim), rate_text(slowest->tflops().value_or(0)),
                  name_of(slowest->family), rate_text(best_rates[{slowest->family, slowest->data_type}]));
  const Nanos saving = std::llround(static_cast<double>(claim.time) * (1 - share_of_best(*slowest)));
  return {{"slow_shape", std::move(claim), std::move(text),
           fmt::format("Split {}, or change the layout of its operands", kernel), saving}};
}

std::vector<Proposal> repeated_runs(const DeviceEvidence& evidence) {
  std::vector<std::pair<Nanos, std::uint64_t>> savings;
  for (const auto& [id, run] : evidence.clues.runs) {
    if (run.fusion == nullptr) savings.emplace_back(run.saving, id);
  }
  std::ranges::sort(savings, std::greater<>());
  savings.resize(std::min(savings.size(), BreakdownClues::most_run_sites));
  std::vector<Proposal> proposals;
  for (const auto& [saving, id] : savings) {
    const std::string names = names_in_run(id, evidence);
    Proposal proposal =
        run_proposal(fmt::format("repeated_run_{}", proposals.size() + 1), id, "The same series", evidence);
    const double runs =
        static_cast<double>(evidence.clues.runs.at(id).count) * evidence.unit_of(proposal.claim).count_factor;
    // The kernels within one op are not the user's to fuse.
    const auto site = evidence.clues.run_sites.find(id);
    const bool is_one_op =
        site != evidence.clues.run_sites.end() && site->second.ops.size() > 1 &&
        std::ranges::adjacent_find(site->second.ops, std::not_equal_to()) == site->second.ops.end();
    if (is_one_op || runs < fewest_runs_of_an_iteration || proposals.size() == most_repeated_runs) continue;
    proposal.action = "Fuse the memory-bound kernels of " + names;
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

// A decode's matmuls are bound by memory, and so unlike those of any other iteration.
std::vector<Proposal> decode_matmuls(const DeviceEvidence& evidence) {
  const std::string_view matmul = name_of(Family::matmul);
  const Claim claim = evidence.ledger.unclaimed([&](const LedgerEntry& entry) {
    return entry.category == matmul && entry.kind == IterationKind::decode;
  });
  if (evidence.weight_of(claim.time) < notable_share) return {};
  return {{"decode_matmuls", claim, family_text(matmul, claim, false, evidence)}};
}

std::vector<Proposal> large_families(const DeviceEvidence& evidence) {
  const auto computes = [](const LedgerEntry& entry) { return entry.part == TimePart::computing; };
  std::vector<Proposal> proposals;
  for (const auto& [family, rest] : evidence.ledger.unclaimed(computes).by(&LedgerEntry::category)) {
    if (category::is_left_out(family)) continue;
    const auto is_own = [&](const LedgerEntry& entry) { return computes(entry) && entry.category == family; };
    const Nanos all = evidence.ledger.time_of(is_own);
    // Where other findings have most of a family, a small rest needs none.
    if (evidence.weight_of(rest > all / 2 ? all : rest) < notable_share) continue;
    Claim claim = evidence.ledger.unclaimed(is_own);
    const Nanos in_main_kind = evidence.ledger.time_of(
        [&](const LedgerEntry& entry) { return is_own(entry) && entry.kind == claim.main_kind(); });
    const bool is_rest = claim.by_kind[static_cast<std::size_t>(claim.main_kind())] < in_main_kind;
    std::string text = family_text(family, claim, is_rest, evidence);
    proposals.push_back({fmt::format("{}_time", family == category::unsplit ? "computing" : family),
                         std::move(claim), std::move(text)});
  }
  return proposals;
}

}  // namespace ada::rules
