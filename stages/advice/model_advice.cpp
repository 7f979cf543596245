#include "stages/advice/model_advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "core/text/text.hpp"
#include "stages/structure/tables.hpp"

namespace ada {
namespace {

using structure::Efficiency;

// Only a kernel with much to compute, and many operations for each byte, can be held to the best rate.
bool is_bound_by_computing(const Efficiency& row) {
  constexpr double enough_flops = 4e9;
  constexpr double flops_a_byte = 300;
  return row.flops && row.bytes && row.total > 0 && *row.flops >= enough_flops &&
         *row.flops >= flops_a_byte * *row.bytes;
}

Advice slow_shape_advice(const structure::Structure& model) {
  std::map<std::pair<structure::Family, std::string_view>, double> best_rates;
  for (const Efficiency& row : model.efficiency) {
    if (!is_bound_by_computing(row)) continue;
    double& best = best_rates[{row.family, row.data_type}];
    best = std::max(best, row.tflops().value_or(0));
  }
  Advice advice{.key = "slow_shape"};
  for (const Efficiency& row : model.efficiency) {
    if (!is_bound_by_computing(row)) continue;
    const double rate = row.tflops().value_or(0);
    const double best = best_rates[{row.family, row.data_type}];
    const Nanos saving = std::llround(static_cast<double>(row.total) * (1 - rate / best));
    if (2 * rate > best || saving <= advice.saving) continue;
    advice.saving = saving;
    advice.text = fmt::format(
        "{} of {} runs at {:.0f} TFLOPS, while the best {} here reaches {:.0f}, which costs up "
        "to {}: try another layout of its operands, or split it",
        row.type, row.input_shapes, rate, name_of(row.family), best, duration_text(saving));
  }
  return advice;
}

Advice fusion_advice(const structure::FusableRuns& runs, const Cures& cures) {
  const structure::Fusion& fusion = *runs.fusion;
  return {fmt::format("fusable_{}", fusion.key), runs.saving,
          fmt::format("{} runs as {} kernels, {}, and takes {} in all{}", fusion.what,
                      std::llround(fraction(runs.kernels, runs.count)),
                      runs.count == 1 ? "once" : counted(runs.count, "time"), duration_text(runs.time),
                      cures.has_torch_npu ? fmt::format(": {}", fusion.remedy) : "")};
}

// Of a time within the median iteration.
Nanos over_all_of_kind(Nanos time, const structure::KindSummary& kind) {
  return std::llround(fraction(time, kind.median.duration) * static_cast<double>(kind.total));
}

Advice waiting_decode_advice(const structure::KindSummary& decodes) {
  const Nanos waiting = decodes.waiting_for_host();
  if (waiting <= decodes.median.duration / 10) return {};
  std::map<std::string_view, Nanos> by_doing;
  for (const FreeTime& line : decodes.free_time)
    by_doing[line.source.empty() ? line.call : line.source] += line.time;
  by_doing[""] = 0;
  std::string text = fmt::format("a decode waits for the host for {} of its {}", duration_text(waiting),
                                 duration_text(decodes.median.duration));
  const auto [doing, time] =
      *std::ranges::max_element(by_doing, {}, [](const auto& item) { return item.second; });
  if (time > waiting / 5) text += fmt::format(", {} of that in {}", duration_text(time), doing);
  if (decodes.median.is_replayed) text += ": prepare the next batch while the graph runs";
  if (decodes.replayed == 0) text += ": no graph launches its kernels, so try graph mode";
  return {"decode_waits", over_all_of_kind(waiting, decodes), text};
}

Advice eager_decode_advice(const structure::Structure& model, const structure::KindSummary& decodes) {
  const std::int64_t eager = decodes.count - decodes.replayed;
  if (eager == 0 || decodes.replayed == 0) return {};
  Nanos eager_time = 0;
  std::int64_t most_eager_tokens = 0;
  std::int64_t most_replayed_tokens = 0;
  StepNumber first = no_step;
  for (std::uint64_t i = 0; i < model.iterations.size(); ++i) {
    const structure::Iteration iteration = model.iterations[i];
    if (iteration.kind != structure::Kind::decode) continue;
    std::int64_t& most = iteration.is_replayed ? most_replayed_tokens : most_eager_tokens;
    most = std::max(most, iteration.tokens);
    if (iteration.is_replayed) continue;
    eager_time += iteration.duration;
    if (first == no_step) first = iteration.number;
  }
  const Nanos with_graph = (decodes.total - eager_time) / decodes.replayed;
  std::string text = fmt::format(
      "{} of {} ran without a graph (the first is iteration {}), and took a mean of {}, against {} with one",
      fmt::group_digits(eager), counted(decodes.count, "decode"), first, duration_text(eager_time / eager),
      duration_text(with_graph));
  if (most_eager_tokens > most_replayed_tokens && most_replayed_tokens > 0)
    text += ": capture graphs for up to " + counted(most_eager_tokens, "token");
  return {"eager_iterations", eager_time - eager * with_graph, text};
}

Advice slow_layer_advice(const structure::Structure& model) {
  constexpr std::size_t most_named = 5;
  const auto& [numbers, total, usual] = model.slow_layers;
  if (numbers.empty() || model.kinds.empty()) return {};
  const structure::KindSummary& kind = model.kinds.front();
  const bool is_one = numbers.size() == 1;
  return {
      "odd_layers", over_all_of_kind(total - std::ssize(numbers) * usual, kind),
      fmt::format("in the median {}, {} {}{} (counted from 0) {} {}, against {} for the median layer",
                  structure::noun_for(kind.kind, model.basis), is_one ? "layer" : "layers",
                  fmt::join(std::span(numbers).first(std::min(numbers.size(), most_named)), ", "),
                  numbers.size() > most_named ? fmt::format(" and {} more", numbers.size() - most_named) : "",
                  is_one ? "computes for" : "compute for a mean of",
                  duration_text(total / std::ssize(numbers)), duration_text(usual))};
}

}  // namespace

std::vector<Advice> model_advice(const DeviceEvidence& evidence, const Cures& cures) {
  if (!evidence.work->structure) return {};
  const structure::Structure& model = *evidence.work->structure;
  std::vector<Advice> all{slow_shape_advice(model), slow_layer_advice(model)};
  for (const structure::FusableRuns& runs : model.fusable) all.push_back(fusion_advice(runs, cures));
  if (const structure::KindSummary* decodes = model.summary_of(structure::Kind::decode)) {
    all.push_back(waiting_decode_advice(*decodes));
    all.push_back(eager_decode_advice(model, *decodes));
  }
  return all;
}

}  // namespace ada
