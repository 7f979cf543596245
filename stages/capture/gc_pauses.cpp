#include "stages/capture/gc_pauses.hpp"

#include <cmath>
#include <string>

#include "core/io/file.hpp"
#include "grammars/capture/gc_record.hpp"

namespace ada::gc {
namespace {

constexpr ProblemKind bad_record{
    "bad_gc_record", "a record of torch.gc_record has an impossible process id or time, and is left out"};
constexpr ProblemKind partial_record{"partial_gc_record",
                                     "torch.gc_record ends within a record, which is left out"};

constexpr std::uint64_t largest_pid = std::numeric_limits<std::int32_t>::max();

}  // namespace

std::optional<Nanos> Clock::time_of(std::uint64_t value) const {
  using Exact = long double;  // holds any 64-bit integer
  auto time = static_cast<Exact>(value);
  if (counts_ticks) time = std::trunc((time - Exact(first_tick)) * 1000 / megahertz) + Exact(first_tick_time);
  time += Exact(offset);
  return time >= 0 && time < Exact(forever) ? std::optional(static_cast<Nanos>(time)) : std::nullopt;
}

void read_pauses(const std::filesystem::path& record, const Clock& clock, Nanos threshold, Problems& problems,
                 const std::function<void(const Pause&)>& use) {
  const File file = File::open(record);
  std::string pending;
  std::vector<char> buffer(1024 * record_size);
  while (const std::size_t count = file.read(buffer)) {
    pending.append(buffer.data(), count);
    for (const auto& [pid, first, last] : parse_records(pending)) {
      const std::optional<Nanos> start = clock.time_of(first);
      const std::optional<Nanos> end = clock.time_of(last);
      if (!start || !end || last < first || pid > largest_pid) {
        problems.add(bad_record, 0);
      } else if (*end - *start >= threshold) {
        use({static_cast<std::int64_t>(pid), *start, *end});
      }
    }
    pending.erase(0, pending.size() / record_size * record_size);
  }
  if (!pending.empty()) problems.add(partial_record, 0);
}

}  // namespace ada::gc
