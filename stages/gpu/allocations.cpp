#include "stages/gpu/allocations.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <utility>
#include <vector>

#include "core/model/limits.hpp"

namespace ada::gpu {

void add_allocations(MemoryChanges& changes, TimelineRecords& timeline, MemoryLog& memory) {
  if (changes.size() == 0) return;
  changes.finish();
  SpanStore& ops = timeline.spans_of(SpanLayer::framework);
  ops.finish();
  struct Alive {
    Nanos since;
    std::int64_t bytes;
    NameId op;
  };
  boost::unordered_flat_map<std::pair<std::int32_t, std::int64_t>, Alive> alive;  // by device and address
  const auto log = [&](std::int32_t device, const Alive& block, Nanos released) {
    memory.add_allocation(timeline.catalog->ops[block.op], device, block.bytes, block.since, released);
  };

  // By thread: the end and the name of its outermost op.
  std::vector<std::pair<Nanos, NameId>> outermost(timeline.threads.size());
  auto span = ops.cursor();
  for (auto change = changes.cursor(); change; change.advance()) {
    for (; span && span->start <= change->time; span.advance()) {
      if (span->start >= outermost[span->place].first && timeline.facts[span->kind].call.is_op)
        outermost[span->place] = {span->end, timeline.kinds[span->kind].owner};
    }
    const std::pair key(change->device, change->address);
    if (const auto block = alive.find(key); block != alive.end()) {
      log(change->device, block->second, change->time);
      alive.erase(block);
    }
    const auto [end, op] = outermost[change->thread];
    if (change->bytes > 0) alive[key] = {change->time, change->bytes, change->time < end ? op : no_name};
    limits::open_spans.check(alive.size());
  }
  for (const auto& [key, block] : alive) log(key.first, block, -1);
}

}  // namespace ada::gpu
