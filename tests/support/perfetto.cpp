#include "tests/support/perfetto.hpp"

#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "tests/support/json.hpp"
#include "tests/support/process.hpp"

// Field numbers are written out here on purpose, so that a wrong one in the writer does not cancel out.
namespace ada::test {
namespace {

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error("not a valid Perfetto trace: " + fault);
}

struct Message {
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const std::uint32_t field = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        numbers[field].push_back(reader.get_uint64());
      } else if (reader.wire_type() == protozero::pbf_wire_type::fixed64) {
        numbers[field].push_back(reader.get_fixed64());
      } else {
        texts[field].push_back(reader.get_string());
      }
    }
  }

  // For fields that must not repeat. A missing one is 0 or empty.
  std::uint64_t number(std::uint32_t field) { return only(numbers[field]); }
  std::string text(std::uint32_t field) { return only(texts[field]); }
  Message part(std::uint32_t field) { return Message(text(field)); }
  bool has(std::uint32_t field) { return !numbers[field].empty() || !texts[field].empty(); }

  template <class Value>
  static Value only(const std::vector<Value>& values) {
    require(values.size() <= 1, "a repeated field");
    return values.empty() ? Value() : values.front();
  }

  std::map<std::uint32_t, std::vector<std::uint64_t>> numbers;
  std::map<std::uint32_t, Strings> texts;
};

std::string inflated(std::string_view bytes) {
  std::string result(4 << 20, '\0');
  uLongf size = result.size();
  require(uncompress(reinterpret_cast<Bytef*>(result.data()), &size,
                     reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) == Z_OK,
          "compressed packets");
  return result.substr(0, size);
}

std::vector<Message> packets_in(std::string_view bytes) {
  std::vector<Message> packets;
  for (protozero::pbf_reader trace(bytes.data(), bytes.size()); trace.next();) {
    require(trace.tag() == 1, "something other than a packet");
    packets.emplace_back(trace.get_string());
  }
  return packets;
}

class Parser {
 public:
  void add_packet(Message packet) {
    if (packet.has(60)) add_track(packet.part(60));
    if ((packet.number(13) & 1) != 0) begin_sequence(packet);
    if (!packet.has(11)) return;
    Sequence& sequence = sequences_.at(packet.number(10));
    Message event = packet.part(11);
    require(!event.has(10) || (packet.number(13) & 2) != 0, "an interned name without flags");
    require(tracks_.contains(event.number(11)), "an event before its track");
    require(static_cast<Nanos>(packet.number(8)) >= 0, "a time that falls");
    sequence.time += static_cast<Nanos>(packet.number(8));
    intern(sequence, packet.part(12));
    events_.push_back({sequence.time, &sequence, std::move(event)});
  }

  NativeTrace finish() && {
    std::ranges::stable_sort(events_, {}, &Event::time);
    std::map<std::uint64_t, std::vector<std::size_t>> stacks;
    for (auto& [time, sequence, event] : events_) {
      std::vector<std::size_t>& open = stacks[event.number(11)];
      const std::uint64_t type = event.number(9);
      require(type >= 1 && type <= 4, "an unknown type of event");
      if (type == 2) {
        require(!open.empty(), "an end without a begin");
        trace_.slices[open.back()].end = time;
        open.pop_back();
      } else if (type == 4) {
        trace_.samples.push_back({tracks_[event.number(11)], time,
                                  event.has(44) ? std::bit_cast<double>(event.number(44))
                                                : static_cast<double>(event.number(30))});
      } else {
        add_slice(time, *sequence, event, open.size());
        if (type == 1) open.push_back(trace_.slices.size() - 1);
      }
    }
    for (const auto& [track, open] : stacks) require(open.empty(), "a slice is left open");
    return std::move(trace_);
  }

 private:
  struct Sequence {
    Nanos time = 0;
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::string> texts;  // by table and id
  };

  struct Event {
    Nanos time;
    const Sequence* sequence;
    Message fields;
  };

  void add_track(Message track) {
    std::string path = (track.has(5) ? tracks_.at(track.number(5)) + '/' : "") + track.text(2);
    if (track.has(3)) path = processes_[track.part(3).number(1)] = track.part(3).text(6);
    if (track.has(4)) path = processes_.at(track.part(4).number(1)) + '/' + track.part(4).text(5);
    require(track.number(1) != 0 && tracks_.emplace(track.number(1), path).second, "a track's id");
    trace_.tracks.push_back(path);
  }

  void begin_sequence(Message& packet) {
    require(packet.number(10) != 0 && sequences_.try_emplace(packet.number(10)).second, "a sequence's id");
    Message clock(packet.part(6).texts[1].at(1));
    require(clock.number(1) == packet.part(59).number(58) && clock.number(2) == 0 && clock.number(3) == 1,
            "a sequence without an incremental clock");
  }

  void intern(Sequence& sequence, const Message& tables) {
    for (const auto& [table, entries] : tables.texts) {
      for (const std::string& bytes : entries) {
        Message entry(bytes);
        require(entry.number(1) != 0 &&
                    sequence.texts.emplace(std::pair(table, entry.number(1)), entry.text(2)).second,
                "a text's id");
        if (table == 2) trace_.names.push_back(entry.text(2));
        if (table == 29) trace_.values.push_back(entry.text(2));
      }
    }
  }

  void add_slice(Nanos time, const Sequence& sequence, Message& event, std::size_t depth) {
    NativeTrace::Slice slice{.track = tracks_[event.number(11)],
                             .name = sequence.texts.at({2, event.number(10)}),
                             .start = time,
                             .end = time,
                             .depth = depth,
                             .is_instant = event.number(9) == 3,
                             .category = event.has(3) ? sequence.texts.at({1, event.number(3)}) : ""};
    for (const std::string& bytes : event.texts[4]) {
      Message argument(bytes);
      slice.arguments[sequence.texts.at({3, argument.number(1)})] =
          argument.has(4) ? std::to_string(argument.number(4)) : sequence.texts.at({29, argument.number(17)});
    }
    for (const std::uint64_t id : event.numbers[47]) {
      const auto [flow, is_new] = flow_heads_.try_emplace(id, trace_.slices.size());
      if (!is_new)
        trace_.flows.emplace_back(std::exchange(flow->second, trace_.slices.size()), trace_.slices.size());
    }
    trace_.slices.push_back(std::move(slice));
  }

  NativeTrace trace_;
  std::map<std::uint64_t, Sequence> sequences_;
  std::map<std::uint64_t, std::string> tracks_;
  std::map<std::uint64_t, std::string> processes_;
  std::map<std::uint64_t, std::size_t> flow_heads_;
  std::vector<Event> events_;
};

}  // namespace

NativeTrace parse_perfetto(std::string_view bytes) {
  Parser parser;
  for (Message& packet : packets_in(bytes)) {
    if (!packet.has(50)) {
      parser.add_packet(std::move(packet));
      continue;
    }
    for (Message& inner : packets_in(inflated(packet.text(50)))) parser.add_packet(std::move(inner));
  }
  return std::move(parser).finish();
}

doctest::skip needs_trace_processor() { return doctest::skip(environment("ADA_PA_PERFETTO").empty()); }

std::vector<Rows> query_trace(const Path& trace, const Strings& queries) {
  Strings command{"node", source_file("tests/support/trace_processor.js"), environment("ADA_PA_PERFETTO"),
                  trace, "select name, value from stats where value > 0 and severity != 'info'"};
  command.insert(command.end(), queries.begin(), queries.end());
  const Result result = run_command(command);
  require(result.status == 0, result.err);
  const std::vector<Json> answers = json_lines(result.out);
  require(answers.at(0).empty(), answers.at(0).dump());
  std::vector<Rows> rows;
  for (std::size_t i = 1; i < answers.size(); ++i) rows.push_back(answers[i].get<Rows>());
  return rows;
}

}  // namespace ada::test
