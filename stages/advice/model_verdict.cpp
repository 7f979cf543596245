#include "stages/advice/model_verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/evidence.hpp"
#include "stages/structure/tables.hpp"

namespace ada {
namespace {

using structure::Basis;
using structure::Family;
using structure::KindSummary;
using structure::Structure;

// 1,710, 17.1 and 0.171.
std::string three_digits(double rate) {
  return rate >= 100 ? fmt::format("{}", fmt::group_digits(std::llround(rate))) : fmt::format("{:.3g}", rate);
}

// "2 prefills and 61 decodes"
std::string iteration_counts(const Structure& model) {
  using enum structure::Kind;
  std::vector<std::string> counts;
  for (const structure::Kind kind : {prefill, mixed, decode, unknown}) {
    const KindSummary* summary = model.summary_of(kind);
    if (summary == nullptr) continue;
    const std::string_view plural = kind == mixed ? "es" : "s";
    counts.push_back(fmt::format("{} {}{}{}", fmt::group_digits(summary->count),
                                 kind == unknown && !counts.empty() ? "other " : "",
                                 structure::noun_for(kind, model.basis), summary->count == 1 ? "" : plural));
  }
  const std::string last = std::move(counts.back());
  counts.pop_back();
  return counts.empty() ? last : fmt::format("{} and {}", fmt::join(counts, ", "), last);
}

std::string what_was_found(const Structure& model, bool has_pattern) {
  const std::string layers = model.layers ? counted(*model.layers, "layer") : "";
  if (model.basis == Basis::none && has_pattern)
    return "--iteration-at matches no host span or kernel that begins a whole iteration";
  if (model.basis == Basis::none) {
    return fmt::format(
        "{}no whole iteration was found: name the span or kernel that begins each with --iteration-at",
        model.layers ? fmt::format("a pass has {}, but ", layers) : "");
  }
  if (model.kinds.empty()) return "the filters keep no whole iteration";
  constexpr auto sources = std::to_array<std::string_view>(
      {", found by --iteration-at", "", ", found from the host's ranges", ", found from the kernels' order"});
  std::string text = fmt::format("{}{}{}", iteration_counts(model), model.layers ? " of " + layers : "",
                                 sources[static_cast<std::size_t>(model.basis)]);
  if (model.partial > 0)
    text += fmt::format("; {} more {} cut off", model.partial, model.partial == 1 ? "is" : "are");
  return text;
}

// ", at 171 TFLOPS: 63% of the peak (formulas cover 71% of the computing)"
std::string achieved_rate(const KindSummary& kind) {
  constexpr double too_little = 0.25;
  constexpr double nearly_all = 0.9;
  const std::optional<double> tflops = kind.tflops();
  const double known =
      fraction(kind.work.covered, kind.time_of(Family::matmul) + kind.time_of(Family::attention));
  if (!tflops || known < too_little) return {};
  const std::optional<double> of_peak = kind.of_peak();
  return fmt::format(", at {} TFLOPS{}{} (formulas cover {} of the computing)", three_digits(*tflops),
                     known < nearly_all ? " or more" : "",
                     of_peak ? fmt::format(": {} of the peak", percent_text(*of_peak)) : "",
                     percent_text(std::min(1.0, fraction(kind.work.covered, kind.median.computing))));
}

// "a decode of 32 tokens takes 14.2 ms (median; the slowest took 19.8 ms)"
std::string kind_headline(const Structure& model, const KindSummary& kind, bool names_layers) {
  const std::string_view noun = structure::noun_for(kind.kind, model.basis);
  std::string text = noun == "iteration" ? "an " : "a ";
  if (kind.kind == structure::Kind::unknown && model.kinds.size() > 1) text = "another ";
  text += noun;
  std::vector<std::string> sizes;
  if (names_layers && model.layers) sizes.push_back(counted(*model.layers, "layer"));
  if (kind.median.tokens > 0) sizes.push_back(counted(kind.median.tokens, "token"));
  if (kind.passes > 1) text += fmt::format(" of {} passes{}", kind.passes, sizes.empty() ? "" : ", each");
  if (!sizes.empty()) text += fmt::format(" of {}{}", fmt::join(sizes, " and "), kind.passes > 1 ? "," : "");
  text += " takes " + duration_text(kind.median.duration);
  if (kind.count > 1) text += fmt::format(" (median; the slowest took {})", duration_text(kind.slowest));
  return text + achieved_rate(kind);
}

// With few operations for each byte, a matmul waits for memory.
std::string matmul_text(const KindSummary& kind) {
  constexpr double bound_by_memory = 100;
  const structure::WorkDone& work = kind.work;
  if (work.matmul_time == 0 || work.matmul_time < kind.time_of(Family::matmul) / 5 * 4) return "matmul";
  const auto time = static_cast<double>(work.matmul_time);
  if (work.matmul_flops < bound_by_memory * work.matmul_bytes)
    return fmt::format("matmul, reading {} GB/s", three_digits(work.matmul_bytes / time));
  return fmt::format("matmul, at {} TFLOPS", three_digits(work.matmul_flops / time / 1e3));
}

std::string family_text(const KindSummary& kind, Family family) {
  switch (family) {
    case Family::matmul:
      return matmul_text(kind);
    case Family::exchange:
      return "exchanges with other ranks, inside kernels";
    case Family::move:
      return "casts, copies and gathers";
    case Family::other:
      return "kernels of no known family";
    default:
      return std::string(name_of(family));
  }
}

std::string free_text(const KindSummary& kind) {
  const Nanos on_host = kind.waiting_for_host();
  if (on_host == 0) return "device free";
  std::string text = fmt::format("device free: {} waiting for the host", duration_text(on_host));
  const auto sources = time_by_source(kind.free_time);
  if (!sources.empty() && sources.front().second > on_host / 2)
    text += ", mostly at " + sources.front().first;
  return text;
}

// With `only_computing`, the capture's own verdict tells of the rest.
std::vector<Verdict::Line> kind_lines(const KindSummary& kind, bool only_computing) {
  constexpr std::size_t most_named = 4;
  const structure::Iteration& median = kind.median;
  std::vector<Verdict::Line> lines;
  for (std::size_t index = 0; index < structure::family_names.size(); ++index) {
    const auto family = static_cast<Family>(index);
    if (family != Family::communication) lines.push_back({kind.time_of(family), family_text(kind, family)});
  }
  if (!only_computing) {
    lines.push_back({median.communication, "communication that nothing overlaps"});
    lines.push_back({median.free, free_text(kind)});
  }
  Nanos rest = only_computing ? median.computing : median.duration;
  std::erase_if(lines, [&](const Verdict::Line& line) { return line.time <= rest / 20; });
  std::ranges::stable_sort(lines, std::greater<>(), &Verdict::Line::time);
  lines.resize(std::min(lines.size(), most_named));
  for (const Verdict::Line& line : lines) rest -= line.time;
  if (rest > 0 && !lines.empty())
    lines.push_back({rest, only_computing ? "all other computing" : "all else"});
  return lines;
}

// "outside its layers: loss 101 ms, LM head 63 ms"
void add_outer_parts(const KindSummary& kind, std::vector<Verdict>& verdicts) {
  std::vector<std::string> parts;
  for (const auto& [name, count, total] : kind.parts) {
    if (!name.starts_with("layers") && name != "other" && total > kind.median.computing / 50)
      parts.push_back(fmt::format("{} {}", name, duration_text(total)));
  }
  if (!parts.empty())
    verdicts.push_back({.headline = fmt::format("outside its layers: {}", fmt::join(parts, ", "))});
}

}  // namespace

std::vector<Verdict> model_verdicts(const Structure& model, const VerdictSubject& about) {
  const auto [rank, names_device, has_pattern] = about;
  std::vector<std::string> subject;
  if (rank && model.leads_verdict()) subject.push_back(fmt::format("rank {}", *rank));
  if (names_device) subject.push_back("device " + model.device);
  const std::string prefix = subject.empty() ? "" : fmt::format("{}: ", fmt::join(subject, ", "));
  std::vector<Verdict> verdicts;
  // The capture's own verdict has counted its steps.
  const bool is_counted = model.basis == Basis::marks && model.kinds.size() == 1 && !names_device;
  if (!is_counted) verdicts.push_back({.headline = prefix + what_was_found(model, has_pattern)});
  for (const KindSummary& kind : model.kinds) {
    const bool is_first = &kind == model.kinds.data();
    verdicts.push_back({.headline = kind_headline(model, kind, is_counted)});
    if (is_first || kind.kind == structure::Kind::decode)
      verdicts.back().lines = kind_lines(kind, is_counted);
    if (is_first) add_outer_parts(kind, verdicts);
  }
  return verdicts;
}

}  // namespace ada
