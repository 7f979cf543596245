#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/model/names.hpp"
#include "core/model/phase.hpp"
#include "core/model/span.hpp"

namespace ada {

// The part that an event plays in an execution.
enum class Role : std::uint8_t {
  none,
  execute,
  sync,
  aicore_launch,
  atomic_launch,
  aicpu_launch,
  other_launch
};

struct EventTraits {
  Phase phase = Phase::other;
  Role role = Role::none;
  bool on_device = false;
};

// What spans have in common apart from their time and track.
struct Kind {
  NameId op = no_name;     // no_name: attributed from the spans around it
  NameId owner = no_name;  // what the ranking books the op's time to
  NameId event = no_name;
  NameId detail = no_name;  // such as a kernel's shapes

  bool operator==(const Kind&) const = default;
};

struct Track {
  std::string process;  // with `thread`, the trace's pid and tid
  std::int64_t thread = 0;
  std::string title;  // for people: "Thread 122080"
  bool on_device = false;
  bool nests = true;  // if not, spans overlap freely and a span's self time is its duration
};

// The names and tracks that one dump's spans refer to.
class Catalog {
 public:
  Names ops;
  Names details;
  std::vector<Track> tracks;
  // An op, such as [Model], that gives way as owner to the one op that an execution launches.
  NameId placeholder_owner = ~NameId{0};
  // Which side the ranking is about: the tracks and events on the device, or those on the host.
  bool ranks_device = false;

  // Calls `traits_of(name)` only for a new event.
  template <class TraitsOf>
  NameId add_event(std::string_view name, TraitsOf traits_of) {
    const NameId id = events_.intern(name);
    if (id == traits_.size()) traits_.push_back(traits_of(name));
    return id;
  }
  KindId add_kind(const Kind& kind);
  TrackId add_track(Track track);

  [[nodiscard]] const Names& events() const { return events_; }
  [[nodiscard]] const EventTraits& traits(NameId event) const { return traits_[event]; }
  [[nodiscard]] const std::vector<Kind>& kinds() const { return kinds_; }

 private:
  struct KindHash {
    using is_avalanching = void;
    std::size_t operator()(const Kind& kind) const;
  };

  Names events_;
  std::vector<EventTraits> traits_{EventTraits{}};
  std::vector<Kind> kinds_;
  boost::unordered_flat_map<Kind, KindId, KindHash> kind_ids_;
};

// An op as people say it: AsStrided for [AsStrided].
std::string spoken_name(std::string_view name);

}  // namespace ada
