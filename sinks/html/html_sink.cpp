#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/text/text.hpp"
#include "sinks/html/html_notes.hpp"
#include "sinks/html/html_sections.hpp"
#include "sinks/reporters.hpp"
#include "stages/overview/overview.hpp"
#include "stages/reduce/verdict.hpp"

// Makes the data that sinks/html/page/report.js draws. Each section has a cap, and the strip gets the
// room that they leave of 5 MB.
namespace ada {
namespace {

constexpr std::size_t most_owners = 50;
constexpr std::size_t most_frames = 3000;
constexpr std::size_t strip_room = 3'000'000;
constexpr std::size_t data_room = 4'750'000;  // the rest of 5 MB is for the scripts

Json ranking_json(Ranking ranking) {
  ranking.findings.clear();
  for (OwnerTime& owner : ranking.owners) owner.name = abridged(owner.name);
  return json_of(ranking);
}

Json frames_json(const CallTree& tree, const Catalog& catalog, PageNames& names) {
  const auto name = [&](const Names& all, NameId id) {
    return id == CallTree::several ? Json() : Json(names.place_of(all[id]));
  };
  Json frames = Json::array();
  for (const auto& [frame, parent, calls, self, folded] : tree.heaviest(most_frames)) {
    frames.push_back({parent, name(catalog.ops, frame.owner), name(catalog.events(), frame.event),
                      name_of(frame.phase), calls, to_micros(self), to_micros(folded)});
  }
  return frames;
}

// For each phase that occurs, thousandths of each slice: 1 at least, so that no work is invisible.
Json slices_json(const Activity& activity, std::size_t lane, std::int64_t tracks) {
  Json phases = Json::object();
  for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
    std::vector<long> shares;
    for (const PhaseTimes& times : activity.slices(lane)) {
      const double share =
          fraction(times[phase], activity.length_of(shares.size())) / static_cast<double>(tracks);
      shares.push_back(share == 0 ? 0 : std::max(1L, std::lround(share * 1000)));
    }
    if (std::ranges::any_of(shares, std::identity())) phases[std::string(phase_names[phase])] = shares;
  }
  return phases;
}

Json activity_json(const Overview& overview, Nanos origin) {
  const Activity& activity = overview.activity();
  Json lanes = Json::array();
  for (std::size_t i = 0; i < overview.lanes().size(); ++i) {
    const auto& [track, tracks] = overview.lanes()[i];
    if (tracks == 0) continue;
    lanes.push_back({{"title", track == nullptr ? Json() : Json(abridged(track->title))},
                     {"process", track == nullptr ? Json() : Json(abridged(track->process))},
                     {"tracks", tracks},
                     {"phases", slices_json(activity, i, tracks)}});
  }
  return {{"from_us", to_micros(activity.window().from - origin)},
          {"slice_us", to_micros(activity.slice_length())},
          {"slices", activity.slices(0).size()},
          {"lanes", std::move(lanes)}};
}

class HtmlSink : public Sink {
 public:
  explicit HtmlSink(const ReportContext& context)
      : context_(context),
        file_(context.files.open(context.files.name("report", ".html"))),
        overview_(std::in_place, context.recording, context.filter) {}

  void take(RowBatch batch, Piece& /*piece*/) override { overview_->add(batch.rows); }

  void finish(const Profile& profile, const Ranking& ranking) override {
    overview_->finish();
    Json data = page_data(profile, ranking);
    overview_.reset();  // makes room for the strip and the text
    if (context_.recording.device_work) add_device_work(data);
    file_.write(html_page(context_.title, data,
                          {"charts/", "ops/", "breakdown/", "device/", "model/", "timeline/", "report.js"}));
  }

 private:
  // The strip needs the analysis's iterations and gaps to choose its spans, so it reads the timeline
  // afterwards.
  void add_device_work(Json& data) const {
    const Recording& recording = context_.recording;
    const Nanos origin = context_.filter.origin();
    data["device_work"] = device_work_json(*recording.device_work, origin);
    data["breakdown"] = breakdown_json(*recording.device_work, origin);
    if (!recording.timeline || !recording.timeline_filter) return;
    const std::size_t room = std::min(strip_room, data_room - std::min(data_room, embedded(data).size()));
    data["strip"] = strip_json(make_strip(*recording.timeline, *recording.timeline_filter,
                                          *recording.device_work, recording.notes.findings),
                               *recording.timeline->catalog, origin, room);
  }

  [[nodiscard]] Json page_data(const Profile& profile, const Ranking& ranking) const {
    const Recording& recording = context_.recording;
    PageNames names;
    Json data;
    data["records"] = recording.records;
    data["spans"] = profile.spans;
    data["instants"] = recording.instants.size();
    data["filter"] = abridged(context_.options.filter.text(), 800);
    data["filtered_out"] = profile.filtered_out;
    data["about_device"] = recording.catalog->ranks_device;
    const Ranking own_ranking = rank_owners(profile, most_owners);  // --top does not change a report
    data["ranking"] = ranking_json(own_ranking);
    data["devices"] = ranking.device_time ? ranking.device_time->devices : 0;
    data["verdict"] = page_json(ranking.verdict);
    data["findings"] = page_json(findings_beyond_verdict(ranking), context_.filter.origin());
    data["problems"] = page_json(recording.problems);
    data["tables"] = page_json(recording.notes.tables);
    data["charts"] = page_json(recording.notes.charts);
    data["calls"] = calls_json(profile, own_ranking);
    data["activity"] = activity_json(*overview_, context_.filter.origin());
    data["flame"]["by_op"] = frames_json(overview_->by_owner(), *recording.catalog, names);
    data["flame"]["by_event"] = frames_json(overview_->by_event(), *recording.catalog, names);
    data["flame"]["most_names"] = Overview::most_names;
    data["too_deep"] = {{"spans", overview_->too_deep()}, {"levels", Overview::most_levels}};
    data["names"] = std::move(names).texts();
    return data;
  }

  const ReportContext& context_;
  StagedFile& file_;
  std::optional<Overview> overview_;
};

}  // namespace

std::unique_ptr<Sink> make_html_sink(const ReportContext& context) {
  return std::make_unique<HtmlSink>(context);
}

}  // namespace ada
