// What could make the computing shorter.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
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
constexpr std::size_t most_names_of_a_run = 6;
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

Claim kernels_of_run(std::uint64_t run, const DeviceEvidence& evidence) {
  return evidence.ledger.unclaimed([run](const LedgerEntry& entry) { return entry.run == run; });
}

// "runs as 8 kernels, 49 times per step, and takes 2.6 ms"
Proposal run_proposal(std::string key, std::uint64_t id, std::string_view subject,
                      const DeviceEvidence& evidence) {
  const booking::KernelRun& run = evidence.clues.runs.at(id);
  Proposal proposal{std::move(key), kernels_of_run(id, evidence)};
  const TextUnit unit = evidence.unit_of(proposal.claim);
  proposal.text = fmt::format("{} runs {}{}, and takes {}.", subject, unit.count(run.count, "time"),
                              unit.suffix, unit.time(proposal.claim.time));
  proposal.saving = std::llround(static_cast<double>(proposal.claim.time) * fraction(run.saving, run.time));
  return proposal;
}

std::int64_t usual_length(const booking::KernelRun& run) {
  return std::llround(fraction(run.kernels, run.count));
}

// "Cast, Mul, Add". A GPU's kernels have names that say less than those of their ops.
std::string names_in_run(std::uint64_t id, const DeviceEvidence& evidence) {
  std::vector<std::string> names;
  const auto add = [&names](std::string name) {
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  };
  const booking::KernelRun& run = evidence.clues.runs.at(id);
  for (const std::uint32_t signature : run.signatures)
    add(kernel_text(evidence.index.work_of(signature).type));
  const auto is_of_a_template = [](const std::string& name) { return name.find("::") != std::string::npos; };
  if (const auto site = evidence.clues.run_sites.find(id); site != evidence.clues.run_sites.end() &&
                                                           !site->second.ops.empty() &&
                                                           std::ranges::any_of(names, is_of_a_template)) {
    names.clear();
    for (const std::string& op : site->second.ops) add(kernel_text(op));
  }
  const std::size_t shown = std::min(names.size(), most_names_of_a_run);
  return fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? ", …" : "");
}

bool is_bound_by_computing(const Efficiency& row) {
  return row.flops && row.bytes && row.total > 0 && *row.flops >= flops_of_a_large_kernel &&
         *row.flops >= flops_a_byte_bound_by_computing * *row.bytes;
}

// " They reach 171 TFLOPS: 63% of the peak of 271."
std::string rate_sentence(Family family, const Claim& claim, const DeviceEvidence& evidence) {
  if (!evidence.work->structure) return {};
  const structure::Structure& model = *evidence.work->structure;
  if (!model.has_shapes) return " With shapes in the capture, ada-pa can give their rates.";
  structure::WorkDone work;
  Nanos all = 0;
  double at_peak = 0;
  for (const Efficiency& row : model.efficiency) {
    if (row.family != family) continue;
    all += row.total;
    if (!row.flops || !row.bytes) continue;
    work.matmul_time += row.total;
    work.matmul_flops += *row.flops * static_cast<double>(row.count);
    work.matmul_bytes += *row.bytes * static_cast<double>(row.count);
    at_peak += row.of_peak().value_or(std::nan("")) * static_cast<double>(row.total);
  }
  if (const auto whole = std::ranges::find(model.families, name_of(family), &structure::PartTime::name);
      whole != model.families.end())
    all = whole->total;
  // The same shapes run in no other kind of iteration, so a mean over all kinds would describe none.
  if (const IterationSummary* kind = evidence.breakdown.summary_of(claim.main_kind());
      kind != nullptr && evidence.breakdown.kinds.size() > 1) {
    if (family != Family::matmul) return {};
    work = kind->work;
    all = claim.by_kind[static_cast<std::size_t>(kind->kind)] / kind->count;
    at_peak = std::nan("");
  }
  if (fraction(work.matmul_time, all) < share_with_a_formula) return {};
  const auto time = static_cast<double>(work.matmul_time);
  if (family == Family::matmul && work.matmul_flops < flops_a_byte_bound_by_memory * work.matmul_bytes) {
    return fmt::format(
        " They move {} GB/s and compute little for each byte, so only a larger batch or smaller weights can "
        "help.",
        rate_text(work.matmul_bytes / time));
  }
  const double tflops = work.matmul_flops / time / 1e3;
  return fmt::format(" They reach {} TFLOPS{}.", rate_text(tflops),
                     at_peak > 0 ? fmt::format(": {} of the peak of {}", percent_text(at_peak / time),
                                               rate_text(tflops * time / at_peak))
                                 : "");
}

std::string family_text(std::string_view category, const Claim& claim, bool is_rest,
                        const DeviceEvidence& evidence) {
  const TextUnit unit = evidence.unit_of(claim);
  const std::string time = unit.time_with_suffix(claim.time);
  const std::vector<Claim::NamedTime> types = claim.by();
  if (types.empty())
    return fmt::format(
        "Computing takes {}. This rank has only the profiler's totals; its kernel table would show more.",
        time);
  if (category == name_of(Family::other)) {
    std::vector<std::string> names;
    for (const auto& [name, own] : std::span(types).first(std::min(types.size(), most_unknown_kernels)))
      names.push_back(fmt::format("{} ({})", kernel_text(name), unit.time(own)));
    return fmt::format("Kernels of no known family take {}: {}.", time, fmt::join(names, ", "));
  }
  std::string text = fmt::format(
      "{} {} take {}.", is_rest ? "The other" : "The",
      category == name_of(Family::move) ? "copies and casts" : fmt::format("{} kernels", category), time);
  if (category == name_of(Family::matmul)) text += rate_sentence(Family::matmul, claim, evidence);
  if (category == name_of(Family::attention)) text += rate_sentence(Family::attention, claim, evidence);
  const LedgerEntry& largest = *claim.entries.front();
  const TaskWork work = evidence.index.work_of(largest.signature);
  if (work.input_shapes.empty() || largest.has_other_shapes) return text;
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
    const std::int64_t length = usual_length(run);
    Proposal& proposal = proposals.emplace_back(
        run_proposal(fmt::format("fusable_{}", run.fusion->key), id,
                     fmt::format("A run of {} kernels ({})", length, names_in_run(id, evidence)), evidence));
    proposal.action = fmt::format("Fuse {}", run.fusion->what);
    proposal.action += evidence.recommendations().names_fused_ops ? fmt::format(": {}", run.fusion->remedy)
                                                                  : " into one kernel";
  }
  return proposals;
}

std::vector<Proposal> slow_shape(const DeviceEvidence& evidence) {
  if (!evidence.work->structure) return {};
  const std::vector<Efficiency>& rows = evidence.work->structure->efficiency;
  std::map<std::pair<Family, std::string_view>, double> best_rates;
  for (const Efficiency& row : rows) {
    if (!is_bound_by_computing(row)) continue;
    double& best = best_rates[{row.family, row.data_type}];
    best = std::max(best, row.tflops().value_or(0));
  }
  const auto share_of_best = [&](const Efficiency& row) {
    return is_bound_by_computing(row) ? row.tflops().value_or(0) / best_rates[{row.family, row.data_type}]
                                      : 1;
  };
  const auto slowest = std::ranges::max_element(rows, {}, [&](const Efficiency& row) {
    return share_of_best(row) <= share_of_the_best_rate
               ? static_cast<double>(row.total) * (1 - share_of_best(row))
               : 0;
  });
  if (slowest == rows.end() || share_of_best(*slowest) > share_of_the_best_rate) return {};

  Claim claim = evidence.ledger.unclaimed([&](const LedgerEntry& entry) {
    return entry.part == TimePart::computing && entry.name == slowest->type && !entry.has_other_shapes &&
           evidence.index.work_of(entry.signature).input_shapes == slowest->input_shapes;
  });
  std::string text = fmt::format("It takes {}, at {} TFLOPS. The best {} here reaches {}.",
                                 evidence.unit_of(claim).time_with_suffix(claim.time),
                                 rate_text(slowest->tflops().value_or(0)), name_of(slowest->family),
                                 rate_text(best_rates[{slowest->family, slowest->data_type}]));
  const std::string kernel = kernel_text(slowest->type, slowest->input_shapes);
  const Nanos saving = std::llround(static_cast<double>(claim.time) * (1 - share_of_best(*slowest)));
  return {{"slow_shape", std::move(claim), kernel + text.substr(std::size("It") - 1),
           fmt::format("Split {}, or change the layout of its operands", kernel), saving}};
}

std::vector<Proposal> repeated_runs(const DeviceEvidence& evidence) {
  std::vector<std::pair<Nanos, std::uint64_t>> savings;
  for (const auto& [id, run] : evidence.clues.runs) {
    if (run.fusion == nullptr) savings.emplace_back(run.saving, id);
  }
  std::ranges::sort(savings, std::greater<>());
  savings.resize(std::min(savings.size(), most_repeated_runs));
  std::vector<Proposal> proposals;
  for (const auto& [saving, id] : savings) {
    Proposal proposal =
        run_proposal(fmt::format("repeated_run_{}", proposals.size() + 1), id,
                     fmt::format("The same series of kernels ({})", names_in_run(id, evidence)), evidence);
    const auto site = evidence.clues.run_sites.find(id);
    const bool has_source = site != evidence.clues.run_sites.end() && !site->second.source.empty();
    const booking::KernelRun& run = evidence.clues.runs.at(id);
    proposal.action = fmt::format("Fuse the {} small kernels {}", usual_length(run),
                                  has_source ? "that begin at " + site->second.source : "that run in a row");
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

std::vector<Proposal> large_families(const DeviceEvidence& evidence) {
  const auto computes = [](const LedgerEntry& entry) { return entry.part == TimePart::computing; };
  std::vector<Proposal> proposals;
  for (const auto& [family, rest] : evidence.ledger.unclaimed(computes).by(&LedgerEntry::category)) {
    const auto is_own = [&](const LedgerEntry& entry) { return computes(entry) && entry.category == family; };
    const Nanos all = evidence.ledger.time_of(is_own);
    // Where other findings have most of a family, a small rest needs none.
    if (evidence.share_of(rest > all / 2 ? all : rest) < notable_share) continue;
    Claim claim = evidence.ledger.unclaimed(is_own);
    std::string text = family_text(family, claim, rest < all, evidence);
    proposals.push_back({fmt::format("{}_time", family == category::unsplit ? "computing" : family),
                         std::move(claim), std::move(text)});
  }
  return proposals;
}

}  // namespace ada::rules
