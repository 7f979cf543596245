#include "sinks/trace/perfetto_sink.hpp"

#include <fmt/core.h>

#include <queue>

#include "sinks/reporters.hpp"
#include "stages/attribute/row_reader.hpp"

namespace ada {
namespace {

using Edge = PerfettoPackets::Edge;

// Perfetto's slices must nest, so a span that partly overlaps another goes to a further lane of its track.
class PerfettoSink : public Sink {
 public:
  PerfettoSink(PerfettoTrace& trace, const Dump& dump, const Filter& filter, std::string label)
      : trace_(trace),
        dump_(dump),
        filter_(filter),
        label_(std::move(label)),
        tracks_(dump.catalog->tracks.size()),
        instant_reader_(dump.instants, *dump.catalog) {
    for (TrackId id = 0; id < tracks_.size(); ++id) open_track(id);
  }

  void take(RowBatch batch, Piece& /*piece*/) override {
    for (const Row& row : batch.rows) {
      add_instants_until(row.start - 1);
      add_span(row);
    }
    flush();
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    add_instants_until(forever);
    for (Lanes& track : tracks_) {
      for (Lane& lane : track.nesting) end_spans_until(lane, forever);
    }
    flush();
  }

 private:
  static constexpr std::size_t most_nesting_lanes = 16;

  struct Lane {
    std::uint64_t id;
    std::vector<Nanos> ends;  // of its open spans
  };
  using FlatLane = std::pair<Nanos, std::uint64_t>;  // when it is free, and its id
  struct Lanes {
    std::uint64_t group = 0;
    std::vector<Lane> nesting;
    // Further lanes hold one span at a time, so that finding one needs no search.
    std::priority_queue<FlatLane, std::vector<FlatLane>, std::greater<>> flat;
  };

  void open_track(TrackId id) {
    const Track& track = dump_.catalog->tracks[id];
    const std::string group_title =
        label_.empty() ? track.process : fmt::format("{}: {}", label_, track.process);
    std::uint64_t& group = trace_.groups[group_title];
    if (group == 0) group = trace_.packets.add_track(group_title, 0);
    PerfettoTrace::Lane& first = trace_.first_lanes[{group, track.title}];
    if (first.id == 0 || first.free_from > dump_.spans.earliest_start()) {
      first.id = trace_.packets.add_track(track.title, group);
    }
    first.free_from = dump_.spans.latest_end();
    tracks_[id].group = group;
    tracks_[id].nesting.push_back({first.id});
  }

  std::uint64_t add_lane(TrackId id) {
    const Lanes& lanes = tracks_[id];
    const std::size_t number = lanes.nesting.size() + lanes.flat.size() + 1;
    return trace_.packets.add_track(fmt::format("{} (lane {})", dump_.catalog->tracks[id].title, number),
                                    lanes.group);
  }

  void add_span(const Row& row) {
    Lanes& lanes = tracks_[row.track];
    const bool nests = dump_.catalog->tracks[row.track].nests;
    for (std::size_t i = 0; i < most_nesting_lanes; ++i) {
      if (i == lanes.nesting.size()) lanes.nesting.push_back({add_lane(row.track)});
      Lane& lane = lanes.nesting[i];
      end_spans_until(lane, row.start);
      if (lane.ends.empty() || (nests && lane.ends.back() >= row.end)) {
        lane.ends.push_back(row.end);
        trace_.packets.add_event(row.start, Edge::begin, lane.id, name_of(row));
        return;
      }
    }
    const bool reuses = !lanes.flat.empty() && lanes.flat.top().first <= row.start;
    const std::uint64_t lane = reuses ? lanes.flat.top().second : add_lane(row.track);
    if (reuses) lanes.flat.pop();
    lanes.flat.emplace(row.end, lane);
    trace_.packets.add_event(row.start, Edge::begin, lane, name_of(row));
    trace_.packets.add_event(row.end, Edge::end, lane);
  }

  void end_spans_until(Lane& lane, Nanos time) {
    for (; !lane.ends.empty() && lane.ends.back() <= time; lane.ends.pop_back()) {
      trace_.packets.add_event(lane.ends.back(), Edge::end, lane.id);
    }
  }

  void add_instants_until(Nanos time) {
    for (; has_instant() && instants_[next_instant_].start <= time; ++next_instant_) {
      const Row& instant = instants_[next_instant_];
      if (!filter_.keeps(instant)) continue;
      Lane& lane = tracks_[instant.track].nesting.front();
      end_spans_until(lane, instant.start);
      trace_.packets.add_event(instant.start, Edge::instant, lane.id, name_of(instant));
    }
  }

  bool has_instant() {
    if (next_instant_ < instants_.size()) return true;
    if (instants_read_ == dump_.instants.size()) return false;
    flush();
    instant_reader_.read(instants_, 1024);
    instants_read_ += instants_.size();
    next_instant_ = 0;
    return true;
  }

  // As in the JSON trace.
  std::uint64_t name_of(const Row& row) {
    const NameId op = row.named ? row.op : no_name;
    std::uint64_t& id = name_ids_[(std::uint64_t{op} << 32) | row.event];
    if (id == 0) {
      const Catalog& catalog = *dump_.catalog;
      id = trace_.packets.add_name(
          fmt::format("{}{}{}", catalog.ops[op], row.named ? "@" : "", catalog.events()[row.event]));
    }
    return id;
  }

  void flush() {
    trace_.file.write(trace_.packets.bytes());
    trace_.packets.bytes().clear();
  }

  PerfettoTrace& trace_;
  const Dump& dump_;
  const Filter& filter_;
  std::string label_;
  std::vector<Lanes> tracks_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> name_ids_;
  RowReader instant_reader_;
  std::vector<Row> instants_;
  std::size_t next_instant_ = 0;
  std::uint64_t instants_read_ = 0;
};

// A trace of one dump, in a file of its own.
class PerfettoReport : private PerfettoTrace, public PerfettoSink {
 public:
  explicit PerfettoReport(const ReportContext& context)
      : PerfettoTrace{.file = {context, "trace", ".pftrace"}},
        PerfettoSink(*this, context.dump, context.filter, "") {
    // An empty file would be neither a trace nor a compressed stream.
    if (context.dump.catalog->tracks.empty()) packets.add_track("No spans", 0);
  }
};

}  // namespace

std::unique_ptr<Sink> make_perfetto_sink(PerfettoTrace& trace, const Dump& dump, const Filter& filter,
                                         std::string label) {
  return std::make_unique<PerfettoSink>(trace, dump, filter, std::move(label));
}

std::unique_ptr<Sink> make_perfetto_sink(const ReportContext& context) {
  return std::make_unique<PerfettoReport>(context);
}

}  // namespace ada
