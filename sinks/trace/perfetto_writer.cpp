#include "sinks/trace/perfetto_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ada::perfetto {

RecordingWriter::RecordingWriter(Trace& trace, Setup setup)
    : trace_(trace),
      setup_(std::move(setup)),
      catalog_(*setup_.recording.catalog),
      sequence_(trace.packets),
      flows_(setup_.recording, setup_.filter.window(), setup_.budget, trace.last_flow),
      labels_(catalog_.kinds().size()),
      instant_reader_(setup_.recording.instants, catalog_) {
  for (const Track& track : catalog_.tracks) tracks_.push_back({.lanes = Lanes(track.nests)});
}

void RecordingWriter::take(RowBatch batch, Piece& /*piece*/) {
  for (const Row& row : batch.rows) {
    add_instants_until(row.start - 1);
    add_span(row);
  }
  trace_.spans += std::ssize(batch.rows);
}

void RecordingWriter::finish(const Profile& /*profile*/, const Ranking& /*ranking*/) {
  add_instants_until(forever);
  end_slices_until(forever);
  add_counters();
}

void RecordingWriter::add_span(const Row& row) {
  end_slices_until(row.start);
  const Uuid lane = uuid_of(row.track, tracks_[row.track].lanes.place(row.start, row.end));
  span_flows_.clear();
  flows_.take_at(row.start, row.track, span_flows_);
  sequence_.begin_slice(row.start, lane, label_of(row), span_flows_);
  open_slices_.emplace(row.end, lane);
  trace_.write_if_full();
}

// The recording's own instants, and those for the ends of flows at which no span began.
void RecordingWriter::add_instants_until(Nanos time) {
  for (;; trace_.write_if_full()) {
    const Row* instant = next_instant();
    const std::optional<Nanos> flow_time = flows_.next_time();
    if (instant != nullptr && instant->start <= std::min(time, flow_time.value_or(forever))) {
      add_instant(*instant);
      ++instants_taken_;
    } else if (flow_time && *flow_time <= time) {
      add_flow_instant(flows_.take_next());
    } else {
      return;
    }
  }
}

void RecordingWriter::add_instant(const Row& instant) {
  if (!setup_.filter.keeps(instant)) return;
  end_slices_until(instant.start);
  const Uuid lane = uuid_of(instant.track, 0);
  sequence_.add_instant(instant.start, lane, label_of(instant));
}

// An end whose span the filter may have removed is left out. Perfetto then ignores the other end.
void RecordingWriter::add_flow_instant(const FlowEnd& end) {
  const FilterOptions& filter = setup_.filter.options();
  if (!end.is_in_window || filter.selects_spans() || (filter.steps && !end.is_source)) return;
  end_slices_until(end.time);
  const Uuid lane = uuid_of(end.track, 0);
  sequence_.add_instant(end.time, lane,
                        sequence_.make_label(end.is_source ? "flow start" : "flow end", "flow", {}),
                        {&end.id, 1});
}

void RecordingWriter::end_slices_until(Nanos time) {
  for (; !open_slices_.empty() && open_slices_.top().first <= time; open_slices_.pop()) {
    sequence_.end_slice(open_slices_.top().first, open_slices_.top().second);
    trace_.write_if_full();
  }
}

// A value holds until the next, so each counter enters the window with its last value before it.
void RecordingWriter::add_counters() {
  if (setup_.recording.counters.size() == 0) return;
  Sequence sequence(trace_.packets);
  std::vector<Uuid> uuids(catalog_.counters.size());
  const auto set = [&](Nanos time, std::size_t id, double value) {
    const Counter& counter = catalog_.counters[id];
    if (uuids[id] == 0) uuids[id] = trace_.packets.add_counter(counter.name, group_of(counter.process));
    sequence.set_counter(time, uuids[id], value);
    trace_.write_if_full();
  };

  const Window window = setup_.filter.window();
  std::vector<std::optional<double>> at_start(catalog_.counters.size());
  auto sample = setup_.recording.counters.cursor();
  for (; sample && sample->time <= window.from; sample.advance()) at_start[sample->counter] = sample->value;
  for (std::size_t id = 0; const std::optional<double>& value : at_start) {
    if (value) set(window.from, id, *value);
    ++id;
  }
  for (; sample && sample->time < window.to; sample.advance())
    set(sample->time, sample->counter, sample->value);
}

const Row* RecordingWriter::next_instant() {
  if (instants_taken_ == instants_.size()) {
    if (instants_read_ == setup_.recording.instants.size()) return nullptr;
    instant_reader_.read(instants_, 1024);
    instants_read_ += instants_.size();
    instants_taken_ = 0;
  }
  return &instants_[instants_taken_];
}

Group RecordingWriter::group_of(const std::string& process) {
  return trace_.group(setup_.label.empty() ? process : fmt::format("{}: {}", setup_.label, process),
                      setup_.is_timeline);
}

// Tracks are described when they are first used, so that a filter leaves no empty ones.
Uuid RecordingWriter::uuid_of(TrackId track, std::size_t lane) {
  std::vector<Uuid>& uuids = tracks_[track].uuids;
  if (lane < uuids.size()) return uuids[lane];
  const Track& described = catalog_.tracks[track];
  const Group group = group_of(described.process);
  const SpanStore& spans = setup_.recording.spans;
  return uuids.emplace_back(
      lane == 0 ? trace_.first_lane(described, group, {spans.earliest_start(), spans.latest_end()})
                : trace_.packets.add_track(fmt::format("{} (lane {})", described.title, lane + 1), group));
}

std::string_view RecordingWriter::label_of(const Row& row) {
  std::string_view& label = labels_[row.kind];
  if (!label.empty()) return label;
  const SpanKind& kind = catalog_.kinds()[row.kind];
  std::vector<Argument> arguments = catalog_.arguments(kind.arguments);
  if (kind.detail != no_name)
    arguments.push_back(
        {catalog_.tracks[row.track].on_device ? "shapes" : "source", catalog_.details[kind.detail]});

  const std::string_view event = catalog_.events()[kind.event];
  std::string name(row.named ? catalog_.ops[kind.op] : event);
  if (row.named && !setup_.is_timeline) name.append("@").append(event);  // as in the JSON trace
  label = label_texts_.add(sequence_.make_label(std::move(name), setup_.is_timeline ? event : "", arguments))
              .view();
  return label;
}

}  // namespace ada::perfetto
