#include "stages/breakdown/device_booking.hpp"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/time/stage_timer.hpp"

namespace ada::booking {
namespace {

// A shape with less of the window than one part in this many gets no sum of its own, which bounds them.
constexpr Nanos rarest_shape = 10'000;
constexpr std::size_t fewest_sums_to_merge = 16 << 10;

struct BookedStretch {
  Stretch stretch;
  KernelRuns runs;
};

void add_stretch(const BookedStretch& booked, DeviceSums& device) {
  const Stretch& stretch = booked.stretch;
  if (device.window.from == device.window.to) device.window.from = stretch.window.from;
  device.window.to = stretch.window.to;
  for (const auto& [key, sum] : stretch.sums) device.sums[key].add(sum);
  for (const auto& [id, run] : booked.runs) device.runs[id].add(run);
  for (const Wait& wait : stretch.waits) device.waits.push_back(wait);
  for (const WaitPiece& piece : stretch.pieces) device.pieces.push_back(piece);
}

// Rare shapes of one type and core become one sum. `most_time(key, sum)` is the most that a sum can reach.
void merge_rare_shapes(DeviceSums& device, const TaskIndex& index, auto most_time) {
  const Nanos rare = (device.window.to - device.window.from) / rarest_shape;
  std::map<std::tuple<std::uint64_t, IterationKind, NameId, NameId>, std::pair<SumKey, Sum>> merged;
  erase_if(device.sums, [&](const auto& item) {
    const auto& [key, sum] = item;
    if (key.slot != Slot::kernel || (!key.has_other_shapes && most_time(key, sum) >= rare)) return false;
    const TaskGroup& group = index.group_of(key.signature);
    const auto [place, is_new] = merged.try_emplace({key.run, key.kind, group.type, group.event}, key, Sum());
    auto& [common, total] = place->second;
    common.has_other_shapes |= !is_new;
    common.signature = std::min(common.signature, key.signature);
    total.add(sum);
    return true;
  });
  for (const auto& [type, item] : merged) device.sums.insert(item);
}

void add_iteration_times(const Stretch& stretch, SpillArray<Iteration>& iterations) {
  for (std::uint64_t place = stretch.first_iteration; const Iteration& part : stretch.iterations) {
    Iteration iteration = iterations[place];
    iteration.time.add(part.time);
    iteration.longest_wait = std::max(iteration.longest_wait, part.longest_wait);
    iterations.set(place++, iteration);
  }
}

}  // namespace

DeviceSums book_device(const TaskSource& source, const RunFinder& runs, const Extent& extent,
                       SpillArray<Iteration>& iterations, WaitSearch search, const Budget& budget) {
  using Message = std::shared_ptr<BookedStretch>;
  using enum tbb::filter_mode;
  constexpr std::size_t message_bytes = 4 * StretchReader::usual_tasks * sizeof(Task);
  DeviceSums device(budget);
  StretchReader reader(source, extent, iterations);
  std::mutex of_iterations;
  std::size_t sums_to_merge = fewest_sums_to_merge;

  const auto read = [&](tbb::flow_control& control) {
    const std::scoped_lock lock(of_iterations);
    Message message = std::make_shared<BookedStretch>();
    if (!reader.read(message->stretch)) control.stop();
    return message;
  };
  const auto sweep = [&](Message message) {
    const StageTimer timer("book", StageTimer::Runs::in_parallel);
    message->runs = runs.mark(message->stretch);
    message->stretch.sums.reserve(std::min(message->stretch.tasks.size(), source.families.size()));
    book(message->stretch, search);
    return message;
  };
  const auto add = [&](const Message& message) {
    add_stretch(*message, device);
    if (device.sums.size() >= sums_to_merge) {
      merge_rare_shapes(device, source.index, [&](const SumKey& key, const Sum& /*sum*/) {
        return source.tasks.time_of(key.signature);
      });
      sums_to_merge = std::max(fewest_sums_to_merge, 2 * device.sums.size());
    }
    const std::scoped_lock lock(of_iterations);
    add_iteration_times(message->stretch, iterations);
  };
  tbb::parallel_pipeline(budget.in_flight(message_bytes),
                         tbb::make_filter<void, Message>(serial_in_order, read) &
                             tbb::make_filter<Message, Message>(parallel, sweep) &
                             tbb::make_filter<Message, void>(serial_in_order, add));
  merge_rare_shapes(device, source.index, [](const SumKey& /*key*/, const Sum& sum) { return sum.time; });
  device.longest_task = reader.longest_task();
  return device;
}

}  // namespace ada::booking
