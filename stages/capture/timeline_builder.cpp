#include "stages/capture/timeline_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "stages/capture/step_clock.hpp"

namespace ada::capture {
namespace {

// So that the timeline calls a lone device what the kernel table calls it.
std::optional<int> only_device_of(const Index& index) {
  const auto is_of_first = [&](const Track& track) {
    return track.device == index.catalog->tracks.front().device;
  };
  const std::vector<Track>& tracks = index.catalog->tracks;
  return !tracks.empty() && std::ranges::all_of(tracks, is_of_first) ? std::optional(tracks.front().device)
                                                                     : std::nullopt;
}

void check_against_vendor(const DeviceTasks& tasks, std::vector<std::string>& warnings) {
  if (tasks.vendors_computing == 0 ||
      std::abs(tasks.computing - tasks.vendors_computing) <= tasks.vendors_computing / 100)
    return;
  warnings.push_back(
      fmt::format("the timeline's kernels compute for {}, but its own Overlap Analysis says {}; it may be "
                  "cut or have task types that ada-pa does not know, so the free time may be off",
                  duration_text(tasks.computing), duration_text(tasks.vendors_computing)));
}

}  // namespace

std::optional<ContentError> TimelineBuilder::finish(Dump& capture, CaptureAnalysis& analysis,
                                                    Kernels* kernels) {
  const ReadOptions& options = analysis.options;
  TimelineFacts facts = classify(events_, only_device_of(analysis.index), options.surroundings.device);
  if (!facts.has_python && !facts.has_cann && !facts.has_device) return foreign_trace();

  const LaunchSorter launches = join_launches(events_, space_, options.needs.links_and_counters);
  const std::optional<KernelTarget> target =
      kernels == nullptr ? std::nullopt
                         : std::optional(KernelTarget{analysis.index, *kernels, options.needs});
  DeviceTasks tasks =
      sweep_devices(events_, facts, launches, space_, *capture.device_work, target ? &*target : nullptr);
  check_against_vendor(tasks, capture.warnings);
  if (kernels != nullptr) capture.records += dump_->records;

  analysis.timeline = std::make_shared<TimelineAnalysis>(catalog_, std::move(facts), std::move(tasks));
  analysis.timeline->host_steps = std::move(events_.host_steps);
  dump_->spans.append(std::move(events_.other_spans));
  if (options.needs.names) label_gaps(*analysis.timeline);
  dump_->analysis = analysis.timeline;
  capture.timeline = std::move(dump_);
  capture.device_work->has_timeline = true;
  return std::nullopt;
}

ContentError TimelineBuilder::foreign_trace() const {
  const auto has_text = [this](std::string_view text) { return events_.texts.find(text).has_value(); };
  if (has_text("cuda_runtime") || has_text("kernel") || has_text("gpu_memcpy")) {
    return ContentError("this is a PyTorch trace from a GPU, not from an Ascend NPU",
                        "Open it in Perfetto. On an NPU, profile with torch_npu.profiler.");
  }
  if (dump_->records == 0)
    return ContentError("the timeline has no whole span",
                        "Check that this is the profiler's file, and that its export finished.");
  return ContentError(
      "this trace is not an Ascend profiler's: no process in it is named Python, CANN or Ascend Hardware",
      "Name a trace_view.json or an msprof_*.json. ");
}

void TimelineBuilder::label_gaps(const TimelineAnalysis& analysis) {
  for (auto gap = analysis.tasks.gaps.cursor(); gap; gap.advance()) {
    for (std::size_t cause = 0; const auto [from, to] : gap->parts()) {
      if (from < to)
        dump_->spans.add({from, to, analysis.facts.free_time_kinds[cause],
                          analysis.facts.free_time_places.at(gap->device)});
      ++cause;
    }
  }
}

void add_host_spans(Dump& capture, CaptureAnalysis& analysis) {
  const Catalog& from = *capture.timeline->catalog;
  Index& index = analysis.index;
  const StepClock steps(analysis.timeline->host_steps);
  std::vector<std::optional<KindId>> kinds(from.kinds().size());
  std::map<std::pair<TrackId, std::int64_t>, PlaceId> places;
  const auto copy_kind = [&](const Kind& kind) {
    Catalog& to = *index.catalog;
    return index.add_host_kind(
        {.op = to.ops.intern(from.ops[kind.op]),
         .owner = to.ops.intern(from.ops[kind.owner]),
         .event = to.add_event(from.events()[kind.event],
                               [&](std::string_view /*name*/) { return from.traits(kind.event); }),
         .detail = to.details.intern(from.details[kind.detail]),
         .arguments = to.add_arguments(from.arguments(kind.arguments))});
  };
  capture.timeline->spans.finish();
  for (auto span = capture.timeline->spans.cursor(); span; span.advance()) {
    if (analysis.timeline->facts.kinds[span->kind].role != SpanRole::host_call) continue;
    if (!kinds[span->kind]) kinds[span->kind] = copy_kind(from.kinds()[span->kind]);
    const auto [place, is_new] =
        places.try_emplace({from.places[span->place].track, steps.step_at(span->start)});
    if (is_new) place->second = index.add_host_place(from.tracks[place->first.first], place->first.second);
    capture.spans.add({span->start, span->end, *kinds[span->kind], place->second});
  }
}

}  // namespace ada::capture
