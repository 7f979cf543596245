#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "sinks/html/html_sections.hpp"

namespace ada {
namespace {

// Thousandths of each slice.
Json coverage_json(const Activity& coverage, std::size_t lane) {
  Json shares = Json::array();
  for (const PhaseTimes& times : coverage.slices(lane)) {
    const Nanos covered = std::reduce(times.begin(), times.end());
    shares.push_back(std::lround(1000 * fraction(covered, coverage.length_of(shares.size()))));
  }
  return shares;
}

// A lane's spans are one flat list of numbers, which is far smaller than objects: for each span its start
// after the last one's and its duration, both in nanoseconds, and its place in "kinds".
Json choice_json(const TimelineStrip& strip, const SpanSample::Choice& choice, const Catalog& catalog,
                 Nanos origin) {
  struct LaneSpans {
    std::vector<Nanos> numbers;
    Nanos last_start = 0;  // after the origin
  };
  std::map<TrackId, LaneSpans> spans;
  std::map<std::tuple<NameId, NameId, NameId>, Nanos> kind_places;
  PageNames names;
  Json kinds = Json::array();
  for (const SpanSample::Item& span : choice.spans) {
    const SpanKind& kind = catalog.kinds()[span.kind];
    const auto [place, is_new] =
        kind_places.try_emplace({kind.op, kind.event, kind.detail}, std::ssize(kinds));
    if (is_new) {
      kinds.push_back({names.place_of(catalog.ops[kind.op]), names.place_of(catalog.events()[kind.event]),
                       name_of(catalog.traits(kind.event).phase),
                       names.place_of(catalog.details[kind.detail])});
    }
    auto& [numbers, last_start] = spans[span.track];
    numbers.insert(numbers.end(), {span.start - origin - last_start, span.duration(), place->second});
    last_start = span.start - origin;
  }

  Json lanes = Json::array();
  for (std::size_t lane = 0; lane < strip.lanes.size(); ++lane) {
    const auto [id, count] = strip.lanes[lane];
    if (count == 0) continue;
    const Track& track = catalog.tracks[id];
    lanes.push_back({{"title", abridged(track.title)},
                     {"process", abridged(track.process)},
                     {"thread", std::to_string(track.thread)},
                     {"on_device", track.on_device},
                     {"count", count},
                     {"coverage", coverage_json(strip.coverage, lane)},
                     {"spans", spans[id].numbers}});
  }

  Json losses = Json::array();
  const Window whole = strip.coverage.window();
  for (const auto& [window, longest] : choice.losses) {
    if (window.from == window.to) continue;
    losses.push_back({to_micros(whole.clamp(window.from) - origin),
                      to_micros(whole.clamp(window.to) - origin),
                      longest ? Json(to_micros(*longest)) : Json()});
  }
  Json json{{"from_us", to_micros(whole.from - origin)},
            {"to_us", to_micros(whole.to - origin)},
            {"slice_us", to_micros(strip.coverage.slice_length())},
            {"other_tracks", strip.other_tracks},
            {"other_spans", strip.other_spans}};
  json["lanes"] = std::move(lanes);
  json["losses"] = std::move(losses);
  json["kinds"] = std::move(kinds);
  json["names"] = std::move(names).texts();
  return json;
}

}  // namespace

Json strip_json(const TimelineStrip& strip, const Catalog& catalog, Nanos origin, std::size_t room) {
  for (double share = 1;;) {
    const SpanSample::Choice choice = strip.sample.choose(share);
    Json json = choice_json(strip, choice, catalog, origin);
    if (choice.spans.empty() || embedded(json).size() <= room) return json;
    share *= 0.7;
  }
}

}  // namespace ada
