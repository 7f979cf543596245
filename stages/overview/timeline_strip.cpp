#include "stages/overview/timeline_strip.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "stages/attribute/row_reader.hpp"
#include "stages/breakdown/breakdown.hpp"
#include "stages/overview/prominent.hpp"

namespace ada {
namespace {

constexpr std::size_t spans_of_whole = 40'000;
constexpr std::size_t spans_of_iteration = 16'000;
constexpr std::size_t detailed_gaps = 100;
constexpr std::size_t detailed_sources = 50;
constexpr std::size_t spans_of_gap = 150;
constexpr std::size_t spans_of_instant = 100;

std::vector<SpanSample::Quota> strip_quotas(const DeviceWork& work, std::span<const Finding> findings) {
  std::vector<SpanSample::Quota> quotas{{Window{}, spans_of_whole}};
  const auto add_around = [&](Nanos start, Nanos end) {
    const Nanos margin = (end - start) / 2;
    quotas.push_back({{start - margin, saturating_add(end, margin)}, spans_of_gap});
  };
  for (const IterationSummary& kind : work.breakdown->kinds) {
    quotas.push_back({{kind.median.start, kind.median.end()}, spans_of_iteration});
    if (&kind == &work.breakdown->kinds.front() && kind.slowest.start != kind.median.start)
      quotas.push_back({{kind.slowest.start, kind.slowest.end()}, spans_of_iteration});
  }
  for (const Finding& finding : findings) {
    if (finding.claim && finding.claim->example_end > finding.claim->example_start)
      add_around(finding.claim->example_start, finding.claim->example_end);
  }
  for (const Gap* gap : longest_first(work.longest_gaps, detailed_gaps)) {
    add_around(gap->start, gap->end);
    // The launch and its task may be far shorter than all else around the gap.
    quotas.push_back({{gap->end, gap->end}, spans_of_instant});
    if (gap->launch) quotas.push_back({{*gap->launch, *gap->launch}, spans_of_instant});
  }
  for (const FreeTime& row :
       std::span(work.free_time).first(std::min(detailed_sources, work.free_time.size())))
    quotas.push_back({row.longest, spans_of_instant});
  return quotas;
}

// A summary track gets no lane, as the page draws idle time from the gaps themselves.
std::vector<TimelineStrip::Lane> strip_lanes(const Recording& timeline, const Filter& filter) {
  const std::vector<Track>& tracks = timeline.catalog->tracks;
  const std::vector<bool> chosen =
      find_prominent(timeline, filter, std::numeric_limits<std::size_t>::max(), TimelineStrip::most_lanes)
          .tracks;
  std::vector<TimelineStrip::Lane> lanes;
  for (TrackId track = 0; track < tracks.size(); ++track) {
    if (chosen[track] && !tracks[track].is_summary) lanes.push_back({track});
  }
  std::ranges::sort(lanes, {},
                    [&](const TimelineStrip::Lane& lane) { return display_key(tracks[lane.track]); });
  return lanes;
}

// A step's last gap lasts until the next step's first task, and so beyond the spans that --step keeps.
Filter widened_to_gaps(const Filter& filter, const Catalog& catalog, const std::vector<Gap>& gaps) {
  if (!filter.options().steps) return filter;
  Window window = filter.window();
  for (const Gap& gap : gaps) window.widen({gap.start, saturating_add(gap.end, 1)});
  FilterOptions options = filter.options();
  options.steps.reset();
  return {options, catalog, filter.origin(), window};
}

}  // namespace

std::vector<const Gap*> longest_first(const std::vector<Gap>& gaps, std::size_t most) {
  std::vector<const Gap*> longest;
  longest.reserve(gaps.size());
  for (const Gap& gap : gaps) longest.push_back(&gap);
  std::ranges::stable_sort(longest, {}, [](const Gap* gap) { return gap->start - gap->end; });
  longest.resize(std::min(most, longest.size()));
  return longest;
}

TimelineStrip make_strip(const Recording& timeline, const Filter& asked, const DeviceWork& work,
                         std::span<const Finding> findings) {
  const Catalog& catalog = *timeline.catalog;
  const Filter filter = widened_to_gaps(asked, catalog, work.longest_gaps);
  const std::vector<TimelineStrip::Lane> lanes = strip_lanes(timeline, filter);
  TimelineStrip strip{lanes, SpanSample(strip_quotas(work, findings)),
                      Activity(covered_window(timeline, filter), TimelineStrip::most_slices, lanes.size())};

  std::vector<std::size_t> lane_of(catalog.tracks.size(), lanes.size());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) lane_of[lanes[lane].track] = lane;
  std::vector<Nanos> covered_until(lanes.size(), 0);
  std::vector<bool> lacks_lane(catalog.tracks.size(), false);

  RowReader reader(timeline.spans, catalog);
  for (std::vector<Row> rows; reader.read(rows, 1024);) {
    for (const Row& row : rows) {
      if (!filter.keeps(row)) continue;
      const std::size_t lane = lane_of[row.track];
      if (lane == lanes.size()) {
        if (catalog.tracks[row.track].is_summary) continue;
        lacks_lane[row.track] = true;
        ++strip.other_spans;
        continue;
      }
      ++strip.lanes[lane].spans;
      strip.sample.add(row);
      const Phase phase = catalog.traits(row.event).phase;
      const bool is_work = phase == Phase::compute || phase == Phase::communication;
      if (!is_work || row.end <= covered_until[lane]) continue;
      strip.coverage.add(lane, std::max(row.start, covered_until[lane]), row.end, phase);
      covered_until[lane] = row.end;
    }
  }
  strip.sample.finish();
  strip.other_tracks = std::ranges::count(lacks_lane, true);
  return strip;
}

}  // namespace ada
