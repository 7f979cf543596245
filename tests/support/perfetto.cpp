#include "tests/support/perfetto.hpp"

#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <map>
#include <stdexcept>

// Field numbers are written out here on purpose, so that a wrong one in the writer does not cancel out.
namespace ada::test {
namespace {

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error("not a valid Perfetto trace: " + fault);
}

// A message in which no field repeats. A missing field is 0 or empty.
struct Message {
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const std::uint32_t field = reader.tag();
      require(!numbers.contains(field) && !texts.contains(field), "a repeated field");
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        numbers[field] = reader.get_uint64();
      } else {
        texts[field] = reader.get_string();
      }
    }
  }

  std::map<std::uint32_t, std::uint64_t> numbers;
  std::map<std::uint32_t, std::string> texts;
};

class Parser {
 public:
  void add_packet(Message packet) {
    require(packet.numbers[10] == 1, "a packet outside the sequence");
    const auto flags = static_cast<std::uint32_t>(packet.numbers[13]);
    if ((flags & 1) != 0) {
      names_.clear();
      has_state_ = true;
    }
    const bool may_use_state = has_state_ && (flags & 2) != 0;
    if (packet.texts.contains(60)) add_track(Message(packet.texts[60]));
    if (packet.texts.contains(12)) {
      require(may_use_state, "interning without flags");
      add_name(Message(Message(packet.texts[12]).texts[2]));
    }
    if (packet.texts.contains(11)) {
      Message event(packet.texts[11]);
      require(event.numbers[10] == 0 || may_use_state, "an interned name without flags");
      trace_.flags.push_back(flags);
      events_.push_back({.time = static_cast<Nanos>(packet.numbers.at(8)),
                         .type = event.numbers[9],
                         .track = event.numbers[11],
                         .name = event.numbers[9] == 2 ? "" : names_.at(event.numbers[10])});
      require(tracks_.contains(event.numbers[11]), "an event before its track");
    }
  }

  NativeTrace finish() && {
    std::ranges::stable_sort(events_, {}, &Event::time);
    std::map<std::uint64_t, std::vector<std::size_t>> stacks;
    for (const auto& [time, type, track, name] : events_) {
      std::vector<std::size_t>& open = stacks[track];
      require(type >= 1 && type <= 3, "an unknown type of event");
      if (type == 2) {
        require(!open.empty(), "an end without a begin");
        trace_.slices[open.back()].end = time;
        open.pop_back();
        continue;
      }
      trace_.slices.push_back({tracks_[track], name, time, time, open.size(), type == 3});
      if (type == 1) open.push_back(trace_.slices.size() - 1);
    }
    for (const auto& [track, open] : stacks) require(open.empty(), "a slice is left open");
    return std::move(trace_);
  }

 private:
  struct Event {
    Nanos time;
    std::uint64_t type;
    std::uint64_t track;
    std::string name;
  };

  void add_track(Message track) {
    const std::string path =
        (track.numbers[5] == 0 ? "" : tracks_.at(track.numbers[5]) + '/') + track.texts[2];
    require(track.numbers[1] != 0 && tracks_.emplace(track.numbers[1], path).second, "a track's id");
    trace_.tracks.push_back(path);
  }

  void add_name(Message name) {
    require(name.numbers[1] != 0 && names_.emplace(name.numbers[1], name.texts[2]).second, "a name's id");
    trace_.names.push_back(name.texts[2]);
  }

  NativeTrace trace_;
  bool has_state_ = false;
  std::map<std::uint64_t, std::string> tracks_;
  std::map<std::uint64_t, std::string> names_;
  std::vector<Event> events_;
};

}  // namespace

NativeTrace parse_perfetto(std::string_view bytes) {
  Parser parser;
  for (protozero::pbf_reader trace(bytes.data(), bytes.size()); trace.next();) {
    require(trace.tag() == 1, "something other than a packet");
    parser.add_packet(Message(trace.get_string()));
  }
  return std::move(parser).finish();
}

}  // namespace ada::test
