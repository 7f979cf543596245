#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/names.hpp"
#include "core/model/phase.hpp"
#include "core/model/span.hpp"
#include "core/model/step.hpp"

namespace ada {

struct EventTraits {
  Phase phase = Phase::other;

  bool on_device = false;
};

// What spans have in common apart from their time and track.
struct SpanKind {
  NameId op = no_name;     // no_name: attributed from the spans around it
  NameId owner = no_name;  // what the ranking books the op's time to
  NameId event = no_name;
  NameId detail = no_name;     // such as a kernel's shapes
  NameId arguments = no_name;  // from Catalog::add_arguments()

  bool operator==(const SpanKind&) const = default;
};

struct Track {
  std::string process;  // with `thread`, the trace's pid and tid
  std::int64_t thread = 0;
  std::string title;  // for people: "Thread 122080"
  bool on_device = false;
  bool nests = true;        // if not, spans overlap freely and a span's self time is its duration
  int device = 0;           // tells apart the devices of one recording
  bool is_summary = false;  // its spans only sum up those of other tracks
};

// A track within one step. A span has room for only one id, so this stands for both.
struct Place {
  TrackId track = 0;
  StepNumber step = no_step;
};

// Something more that the input says about a span, such as a kernel's data types.
struct Argument {
  std::string_view name;
  std::string_view value;
};

// Arguments that reports know by name.
inline constexpr std::string_view data_types_argument = "Input Data Types";
inline constexpr std::string_view limiting_pipe_argument = "Limiting Pipe";

struct Counter {
  std::string process;  // as in Track
  std::string name;
};

// The names and tracks that one recording's spans refer to.
class Catalog {
 public:
  Names ops;
  Names details;
  std::vector<Track> tracks;
  std::vector<Place> places;  // empty if spans name their tracks directly
  std::vector<Counter> counters;
  // The summary's w-percent is a share of the first of these events that took time.
  std::span<const std::string_view> whole_events;
  // Which side the ranking is about: the tracks and events on the device, or those on the host.
  bool ranks_device = false;

  // Calls `traits_of(name)` only for a new event.
  template <class TraitsOf>
  NameId add_event(std::string_view name, TraitsOf traits_of) {
    const NameId id = events_.intern(name);
    if (id == traits_.size()) traits_.push_back(traits_of(name));
    return id;
  }
  KindId add_kind(const SpanKind& kind);
  // Gives a new id even if there is an equal kind.
  KindId append_kind(const SpanKind& kind);
  TrackId add_track(Track track);

  // For a format that learns what its spans are only after it has stored them.
  void set_kinds(std::vector<SpanKind> kinds) { kinds_ = std::move(kinds); }

  // Those without a value are left out.
  NameId add_arguments(std::span<const Argument> arguments);
  [[nodiscard]] std::vector<Argument> arguments(NameId id) const;

  [[nodiscard]] Place place(PlaceId id) const { return places.empty() ? Place{.track = id} : places[id]; }
  [[nodiscard]] std::size_t place_count() const { return places.empty() ? tracks.size() : places.size(); }

  [[nodiscard]] const Names& events() const { return events_; }
  [[nodiscard]] const EventTraits& traits(NameId event) const { return traits_[event]; }
  [[nodiscard]] const std::vector<SpanKind>& kinds() const { return kinds_; }

 private:
  Names events_;
  Names argument_texts_;
  Names argument_lists_;  // each is the bytes of ids in `argument_texts_`: name, value, name...
  std::vector<EventTraits> traits_{EventTraits{}};
  std::vector<SpanKind> kinds_;
  boost::unordered_flat_map<std::array<NameId, 5>, KindId> kind_ids_;
};

// An op as people say it: AsStrided for [AsStrided].
std::string spoken_name(std::string_view name);

}  // namespace ada
