#include <fmt/core.h>

#include <map>
#include <string>

#include "core/model/limits.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/capture/raw/joins.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture::raw {
namespace {

struct PythonThread {
  std::vector<std::pair<Nanos, KindId>> open;
  Nanos latest = 0;
  boost::unordered_flat_map<TextId, KindId> kinds;
  std::map<std::string, KindId> kinds_by_name;  // names that differ only in an address are one
  std::map<std::string_view, int> modules;      // how many of each class it has called
};

// A module is known by its class, and by how many others of that class were called before it.
std::string frame_name(std::string_view written, PythonThread& thread) {
  if (const std::optional<std::string_view> module = module_class_in(written))
    return fmt::format("nn.Module: {}_{}", *module, thread.modules[*module]++);
  std::string scratch;
  return std::string(torch::without_addresses(written, scratch));
}

}  // namespace

void emit_python_frames(Sorted<PythonEvent> events, JoinContext& context) {
  TimelineRecords& timeline = context.target.timeline;
  std::map<std::uint32_t, PythonThread> threads;
  const auto close = [&](PythonThread& thread) {
    timeline.add_span(thread.open.back().first, thread.latest, thread.open.back().second);
    thread.open.pop_back();
  };
  events.finish();
  for (auto event = events.cursor(); event; event.advance()) {
    PythonThread& thread = threads[event->thread];
    limits::threads.check(threads.size());
    thread.latest = event->time;
    if (event->name == SharedNames::absent) {
      if (!thread.open.empty()) close(thread);
      continue;
    }
    const KindId kind = find_or_add(thread.kinds, event->name, [&] {
      const std::string name = frame_name(context.metadata.texts[event->name], thread);
      return find_or_add(thread.kinds_by_name, name, [&] {
        return timeline.add_kind(context.emitter.host_thread(event->thread),
                                 torch_call(TorchSpan::python_function, name));
      });
    });
    thread.open.emplace_back(event->time, kind);
    limits::nesting_depth.check(thread.open.size());
  }
  for (auto& [number, thread] : threads) {
    while (!thread.open.empty()) close(thread);
  }
}

}  // namespace ada::capture::raw
