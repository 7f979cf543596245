#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/names.hpp"
#include "core/model/span.hpp"

namespace ada::chrome_trace {

struct ThreadKey {
  std::int64_t pid = 0;
  std::int64_t tid = 0;

  auto operator<=>(const ThreadKey&) const = default;
};

// What a dialect takes from a span's args to tell its kind by.
struct SpanDetails {
  std::array<std::int64_t, 3> numbers{};
  std::array<std::string_view, 3> texts;  // as written
  std::string_view stack;                 // as written: frames with ; between them, the innermost first
};

// Texts are in RawTrace::texts.
struct RawKind {
  ThreadKey thread;
  NameId name = no_name;
  NameId category = no_name;
  NameId frame = no_name;  // the innermost user frame of its stack
  std::array<NameId, 3> texts{};
  std::array<std::int64_t, 3> numbers{};
};

// What a trace has said of its threads and kinds. Processes may be named last, so a dialect describes them
// only at the end.
struct RawTrace {
  Names texts;
  std::vector<RawKind> kinds;  // beside those of the TimelineRecords
  std::map<ThreadKey, PlaceId> threads;
  std::vector<std::int64_t> counter_processes;  // likewise

  std::map<std::int64_t, std::string> process_names;
  std::map<std::int64_t, std::string> process_labels;
  std::map<ThreadKey, std::string> thread_names;
  bool is_cut = false;
};

template <class Map>
std::string_view text_or_empty(const Map& texts, const typename Map::key_type& key) {
  const auto found = texts.find(key);
  return found == texts.end() ? std::string_view() : found->second;
}

}  // namespace ada::chrome_trace
