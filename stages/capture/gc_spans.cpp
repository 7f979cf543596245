#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <map>

#include "core/io/file.hpp"
#include "grammars/capture/gc_record.hpp"
#include "stages/capture/importers.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind bad_gc_record{
    "bad_gc_record", "a record of torch.gc_record has an impossible process id or time, and is left out"};
constexpr ProblemKind partial_gc_record{"partial_gc_record",
                                        "torch.gc_record ends within a record, which is left out"};

constexpr std::uint64_t largest_pid = std::numeric_limits<std::int32_t>::max();

// Nothing if it is out of range.
std::optional<Nanos> time_of_gc(std::uint64_t value, const GcClock& clock) {
  using Exact = long double;  // holds any 64-bit integer
  auto time = static_cast<Exact>(value);
  if (clock.counts_ticks)
    time =
        std::trunc((time - Exact(clock.first_tick)) * 1000 / clock.megahertz) + Exact(clock.first_tick_time);
  time += Exact(clock.offset);
  return time >= 0 && time < Exact(forever) ? std::optional(static_cast<Nanos>(time)) : std::nullopt;
}

// Calls `use(pid, time)` for each valid record.
void read_gc_pauses(const CaptureInfo& info, Problems& problems, auto use) {
  const File file = File::open(info.gc_record);
  std::string pending;
  std::vector<char> buffer(1024 * gc::record_size);
  while (const std::size_t count = file.read(buffer)) {
    pending.append(buffer.data(), count);
    for (const auto& [pid, first, last] : gc::parse_records(pending)) {
      const std::optional<Nanos> start = time_of_gc(first, info.clock);
      const std::optional<Nanos> end = time_of_gc(last, info.clock);
      if (!start || !end || last < first || pid > largest_pid) {
        problems.add(bad_gc_record, 0);
      } else {
        use(static_cast<std::int64_t>(pid), Window{*start, *end});
      }
    }
    pending.erase(0, pending.size() / gc::record_size * gc::record_size);
  }
  if (!pending.empty()) problems.add(partial_gc_record, 0);
}

}  // namespace

void add_gc_spans(const CaptureInfo& info, Nanos threshold, const FilterOptions& filter,
                  const ImportTarget& target, SpillArray<Span>& unplaced) {
  if (info.gc_record.empty()) return;
  // A misplaced pause must not move the start that --from and --to count from.
  const bool is_rough = info.clock.alignment == GcClock::Alignment::rough;
  const bool are_placed = info.clock.alignment != GcClock::Alignment::none &&
                          !(is_rough && (filter.has_window() || filter.steps));
  Catalog& catalog = *target.index.catalog;
  const NameId op = catalog.ops.intern("Python GC");
  const KindId kind = target.index.add_host_kind(
      {.op = op, .owner = op, .event = catalog.add_event("GC", [](auto) { return EventTraits{}; })});
  const std::string process = is_rough ? "Python GC (rough clock)" : "Python GC";
  std::map<std::int64_t, PlaceId> places;
  read_gc_pauses(info, target.recording.problems, [&](std::int64_t pid, Window time) {
    if (time.to - time.from < threshold) return;
    ++target.recording.records;
    if (!are_placed) {
      unplaced.push_back({time.from, time.to, kind, 0});
      return;
    }
    const PlaceId place = find_or_add(places, pid, [&] {
      const std::string title = fmt::format("{}, process {}", process, pid);
      return target.index.add_host_place({.process = process, .thread = pid, .title = title, .nests = false});
    });
    target.recording.spans.add({time.from, time.to, kind, place});
  });
}

}  // namespace ada::capture
