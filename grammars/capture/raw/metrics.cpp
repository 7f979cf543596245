#include "grammars/capture/raw/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammars/capture/raw/codes.hpp"

namespace ada::capture::raw {
namespace {

struct MetricRule {
  struct Term {
    std::uint32_t event = 0;
    double weight = 1;
  };

  std::string_view set;
  std::string_view name;
  Metric::Formula formula;
  std::array<Term, 5> terms;
};

// The weights are the operations or bits that the vendor reckons for one event. Data is in KB.
constexpr auto metric_rules = [] {
  using enum Metric::Formula;
  // clang-format off
  return std::to_array<MetricRule>({
      {"ArithmeticUtilization", "mac_fp16_ratio", ratio, {{{0x49}}}},
      {"ArithmeticUtilization", "mac_int8_ratio", ratio, {{{0x4A}}}},
      {"ArithmeticUtilization", "vec_fp32_ratio", ratio, {{{0x4B}}}},
      {"ArithmeticUtilization", "vec_fp16_ratio", ratio, {{{0x4C}, {0x4D}}}},
      {"ArithmeticUtilization", "vec_int32_ratio", ratio, {{{0x4E}}}},
      {"ArithmeticUtilization", "vec_misc_ratio", ratio, {{{0x4F}}}},
      {"ArithmeticUtilization", "cube_fops", sum, {{{0x49, 8192}, {0x4A, 16'384}}}},
      {"ArithmeticUtilization", "vector_fops", sum, {{{0x4C, 128}, {0x4D, 64}, {0x4B, 64}, {0x4E, 64}, {0x4F, 32}}}},
      {"Memory", "ub_read_bw", bandwidth, {{{0x15, 1024}}}},
      {"Memory", "ub_write_bw", bandwidth, {{{0x16, 1024}}}},
      {"Memory", "l1_read_bw", bandwidth, {{{0x31, 4096}}}},
      {"Memory", "l1_write_bw", bandwidth, {{{0x32, 1024}}}},
      {"Memory", "main_mem_read_bw", bandwidth, {{{0x12, 64}}}},
      {"Memory", "main_mem_write_bw", bandwidth, {{{0x13, 64}}}},
      {"Memory", "l2_read_bw", bandwidth, {{{0xF, 2048}}}},
      {"Memory", "l2_write_bw", bandwidth, {{{0x10, 2048}}}},
      {"MemoryL0", "l0a_read_bw", bandwidth, {{{0x1B, 4096}}}},
      {"MemoryL0", "l0a_write_bw", bandwidth, {{{0x1C, 4096}}}},
      {"MemoryL0", "l0b_read_bw", bandwidth, {{{0x21, 4096}}}},
      {"MemoryL0", "l0b_write_bw", bandwidth, {{{0x22, 2048}}}},
      {"MemoryL0", "l0c_read_bw", bandwidth, {{{0x27, 2048}}}},
      {"MemoryL0", "l0c_write_bw", bandwidth, {{{0x29, 2048}}}},
      {"MemoryL0", "l0c_read_bw_cube", bandwidth, {{{0x28, 8192}}}},
      {"MemoryL0", "l0c_write_bw_cube", bandwidth, {{{0x2A, 8192}}}},
      {"MemoryUB", "ub_read_bw_vector", bandwidth, {{{0x43, 256}}}},
      {"MemoryUB", "ub_write_bw_vector", bandwidth, {{{0x44, 256}}}},
      {"MemoryUB", "ub_read_bw_scalar", bandwidth, {{{0x37, 128}}}},
      {"MemoryUB", "ub_write_bw_scalar", bandwidth, {{{0x38, 128}}}},
      {"ResourceConflictRatio", "vec_bankgroup_cflt_ratio", ratio, {{{0x64}}}},
      {"ResourceConflictRatio", "vec_bank_cflt_ratio", ratio, {{{0x65}}}},
      {"ResourceConflictRatio", "vec_resc_cflt_ratio", ratio, {{{0x66}}}},
      {"L2Cache", "write_cache_hit", sum, {{{0x500}}}},
      {"L2Cache", "write_cache_miss_allocate", sum, {{{0x502}}}},
      {"L2Cache", "r0_read_cache_hit", sum, {{{0x504}}}},
      {"L2Cache", "r0_read_cache_miss_allocate", sum, {{{0x506}}}},
      {"L2Cache", "r1_read_cache_hit", sum, {{{0x508}}}},
      {"L2Cache", "r1_read_cache_miss_allocate", sum, {{{0x50A}}}},
      {"MemoryAccess", "read_main_memory_datas", sum, {{{0x50D, 0.125}, {0x50E, 0.125}}}},
      {"MemoryAccess", "write_main_memory_datas", sum, {{{0x50C, 0.125}}}},
      {"MemoryAccess", "GM_to_L1_datas", sum, {{{0x32, 0.25}, {0x206, -0.25}}}},
      {"MemoryAccess", "L0C_to_L1_datas", sum, {{{0x206, 0.125}}}},
      {"MemoryAccess", "L0C_to_GM_datas", sum, {{{0x20C, 0.125}, {0x206, -0.125}}}},
      {"MemoryAccess", "GM_to_UB_datas", sum, {{{0x3E, 0.125}}}},
      {"MemoryAccess", "UB_to_GM_datas", sum, {{{0x3D, 0.125}}}},
  });
  // clang-format on
}();

// Returns false if none of the events has a weight.
template <class WeightOf>
bool set_weights(Metric& metric, std::span<const std::uint32_t> events, WeightOf weight_of) {
  std::ranges::transform(events, metric.weights.begin(), weight_of);
  return metric.weights != decltype(metric.weights){};
}

// `infix` stands between a pipe's name and its unit.
void add_pipe_metrics(std::span<const std::uint32_t> events, std::string_view infix,
                      std::vector<Metric>& metrics) {
  for (const std::string_view pipe : {"vec", "mac", "scalar", "mte1", "mte2", "mte3", "fixpipe"}) {
    Metric busy{fmt::format("{}{}_time", pipe, infix), Metric::Formula::time};
    if (!set_weights(busy, events, [&](std::uint32_t event) { return pipe_of_event(event) == pipe ? 1 : 0; }))
      continue;
    metrics.push_back(busy);
    metrics.push_back({fmt::format("{}{}_ratio", pipe, infix), Metric::Formula::ratio, busy.weights});
  }
  constexpr std::uint32_t icache_request = 0x54;
  constexpr std::uint32_t icache_miss = 0x55;
  Metric misses{
      .name = "icache_miss_rate",
      .formula = Metric::Formula::quotient,
      .divisor = static_cast<std::size_t>(std::ranges::find(events, icache_request) - events.begin())};
  if (misses.divisor < events.size() &&
      set_weights(misses, events, [](std::uint32_t event) { return event == icache_miss ? 1 : 0; }))
    metrics.push_back(misses);
}

}  // namespace

void EventCounts::add(const EventCounts& more) {
  cycles += more.cycles;
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += more.counts[i];
}

double core_time(double cycles, double megahertz, std::int64_t blocks, std::int64_t cores) {
  if (megahertz <= 0 || blocks <= 0 || cores <= 0) return 0;
  const std::int64_t rounds = (blocks + cores - 1) / cores;
  return cycles / megahertz / static_cast<double>(blocks) * static_cast<double>(rounds);
}

double Metric::value(const EventCounts& counted, double time_of_core, double nominal_megahertz) const {
  constexpr double bits_in_a_gibibyte = 8.0 * (1U << 30U);
  const auto cycles = static_cast<double>(counted.cycles);
  if (formula == Formula::core_time) return time_of_core;
  if (formula == Formula::cycles || cycles == 0) return cycles;
  double total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i)
    total += weights[i] * static_cast<double>(counted.counts[i]);
  switch (formula) {
    case Formula::ratio:
      return total / cycles;
    case Formula::time:
      return total / cycles * time_of_core;
    case Formula::bandwidth:
      return total / cycles * nominal_megahertz * 1e6 / bits_in_a_gibibyte;
    case Formula::quotient:
      return counted.counts[divisor] == 0 ? 0 : total / static_cast<double>(counted.counts[divisor]);
    default:
      return total;
  }
}

std::vector<Metric> metrics_of(std::string_view set, std::span<const std::uint32_t> events) {
  events = events.first(std::min(events.size(), counted_events));
  std::vector<Metric> metrics;
  if (set.starts_with("Pipe"))
    add_pipe_metrics(events, set == "PipelineExecuteUtilization" ? "_exe" : "", metrics);
  for (const MetricRule& rule : metric_rules) {
    const auto weight_of = [&](std::uint32_t event) {
      const auto* term = std::ranges::find(rule.terms, event, &MetricRule::Term::event);
      return term == rule.terms.end() || event == 0 ? 0 : term->weight;
    };
    if (Metric metric{std::string(rule.name), rule.formula};
        rule.set == set && set_weights(metric, events, weight_of))
      metrics.push_back(metric);
  }
  if (!metrics.empty())
    metrics.insert(metrics.begin(),
                   {{"total_time", Metric::Formula::core_time}, {"total_cycles", Metric::Formula::cycles}});
  return metrics;
}

}  // namespace ada::capture::raw
