#include "stages/capture/timeline_events.hpp"

#include "core/model/limits.hpp"

namespace ada::capture {

PlaceId TimelineEvents::thread_of(ThreadKey key) {
  const auto [known, is_new] = thread_ids.try_emplace(key, static_cast<PlaceId>(threads.size()));
  if (is_new) {
    threads.push_back(key);
    limits::threads.check(threads.size());
  }
  return known->second;
}

KindId TimelineEvents::add_kind(const RawKind& kind) {
  const std::string_view category = texts[kind.category];
  is_of_python.push_back(category == "cpu_op" || category == "python_function" || category == "enqueue" ||
                         category == "dequeue");
  kinds.push_back(kind);
  limits::distinct_names.check(kinds.size());
  return static_cast<KindId>(kinds.size() - 1);
}

std::uint32_t TimelineEvents::counter_of(std::int64_t pid, const std::string& name) {
  const std::uint32_t id =
      counter_ids.try_emplace({pid, name}, static_cast<std::uint32_t>(counter_ids.size())).first->second;
  limits::threads.check(counter_ids.size());
  return id;
}

}  // namespace ada::capture
