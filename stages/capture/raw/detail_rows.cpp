#include "stages/capture/raw/detail_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "core/model/limits.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture::raw {

RawDetailRows::RawDetailRows(const RawMetadata& metadata, KernelDetails& table, const Budget& budget)
    : metadata_(metadata), table_(table), events_(budget, Budget::Cache::lookups) {
  const Settings& settings = metadata.settings;
  if (!metadata.listing.has(Content::counters)) return;
  if (!settings.has_one_core) {
    add_columns(settings.cube_events, "aic_", true);
    add_columns(settings.vector_events, "aiv_", false);
  } else if (settings.cube_events.set.starts_with("Pipe")) {
    // The 310B has other formulas for the other sets.
    add_columns(settings.cube_events, "", true);
  }
  if (columns_.empty())
    table.unfilled.emplace_back(
        "the counters, because ada-pa does not know this set of metrics on this chip");
}

void RawDetailRows::add_columns(const CountedEvents& counted, std::string_view prefix, bool is_of_cube) {
  for (const Metric& metric : metrics_of(counted.set, counted.events)) {
    if (table_.add_counter(fmt::format("{}{}", prefix, metric.name)))
      columns_.push_back({metric, is_of_cube});
  }
}

void RawDetailRows::keep_events(std::span<Counters> counters, std::span<const EventCounts> events) {
  constexpr Limit counter_records{0xFFFF'FFFF, "records of counters in raw data"};
  counter_records.check(events_.size() + events.size());
  for (std::size_t i = 0; i < events.size(); ++i) {
    counters[i].events = static_cast<std::uint32_t>(events_.size());
    events_.push_back(events[i]);
  }
}

void RawDetailRows::add_task(const TaskRun& run, const KernelEvents& events) {
  const auto work = metadata_.texts.value<Work>(run.work);
  if (work.is_kernel != 0)
    add_row(run, run.work, events.is_of_cube ? counters_of(run, work, events) : KernelDetails::no_counters());
}

// A collective that runs on vector cores has a second row, for its kernel.
void RawDetailRows::add_part(const TaskRun& run, const CalledCollective& collective) {
  const Texts& texts = metadata_.texts;
  const TextId name = texts.value<Work>(run.work).type;
  if (!texts[name].ends_with("AivKernel") || collective.op == no_text) return;
  auto work = texts.value<Work>(collective.op);
  work.name = name;
  work.core = texts.intern("COMMUNICATION");
  work.model = collective.model;
  add_row(run, texts.intern_value(work), KernelDetails::no_counters());
}

void RawDetailRows::add_collective(std::string_view name, const CalledCollective& collective,
                                   std::uint16_t device, Window time) {
  const Texts& texts = metadata_.texts;
  const TextId type = collective.op == no_text ? no_text : texts.value<Work>(collective.op).type;
  table_.rows.add({.start = time.from,
                   .end = time.to,
                   .device = device,
                   .model = collective.model,
                   .description = table_.describe_collective(name, texts[type])});
}

void RawDetailRows::add_row(const TaskRun& run, TextId work, const KernelDetails::Counters& counters) {
  if (run.end < metadata_.settings.begin) return;
  const auto what = metadata_.texts.value<Work>(work);
  const auto description = find_or_add(descriptions_, work, [&] { return describe(what); });
  if (!description) return;
  table_.rows.add({run.start, run.end, device_in(run.stream), what.model, stream_in(run.stream), run.task,
                   run.context, *description, counters});
}

std::optional<std::uint32_t> RawDetailRows::describe(const Work& work) {
  const Texts& texts = metadata_.texts;
  const Operands operands = operands_of(texts[work.tensors]);
  std::string_view state;
  std::string_view hf32;
  if (work.traits.state != OpTraits::State::unknown) {
    state = work.traits.state == OpTraits::State::is_static ? "static" : "dynamic";
    hf32 = work.traits.allows_hf32 != 0 ? "YES" : "NO";
  }
  return table_.describe({texts[work.name], texts[work.type], state, texts[work.core],
                          std::to_string(work.blocks), std::to_string(work.blocks * work.traits.mix_ratio),
                          hf32, operands.input_shapes, operands.input_types, operands.input_formats,
                          operands.output_shapes, operands.output_types, operands.output_formats});
}

KernelDetails::Counters RawDetailRows::counters_of(const TaskRun& run, const Work& work,
                                                   const KernelEvents& events) const {
  const DeviceSettings& device = metadata_.settings.devices.at(device_in(run.stream));
  const double megahertz = metadata_.megahertz_at(device_in(run.stream), run.end);
  // The other kind of core in a mixed kernel runs a multiple of its blocks.
  const auto blocks_on = [&](bool cube) {
    return work.blocks * (cube == events.is_of_cube ? 1U : work.traits.mix_ratio);
  };
  const double cube_time =
      core_time(static_cast<double>(events.cube.cycles), megahertz, blocks_on(true), device.cube_cores);
  const double vector_time =
      core_time(static_cast<double>(events.vector.cycles), megahertz, blocks_on(false), device.vector_cores);

  constexpr double largest = 1e18;  // so that a damaged record cannot overflow
  KernelDetails::Counters counters = KernelDetails::no_counters();
  for (std::size_t i = 0; const auto& [metric, is_of_cube] : columns_) {
    const double value = is_of_cube ? metric.value(events.cube, cube_time, device.megahertz)
                                    : metric.value(events.vector, vector_time, device.megahertz);
    counters[i++] = std::llround(std::clamp(value * 1000, -largest, largest));
  }
  return counters;
}

}  // namespace ada::capture::raw
