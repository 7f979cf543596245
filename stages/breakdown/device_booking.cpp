#include "stages/breakdown/device_booking.hpp"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

namespace ada::booking {
namespace {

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
                       SpillArray<Iteration>& iterations, std::uint64_t first_iteration, WaitSearch search,
                       const Budget& budget) {
  using Message = std::shared_ptr<BookedStretch>;
  using enum tbb::filter_mode;
  constexpr std::size_t message_bytes = 4 * StretchReader::usual_tasks * sizeof(Task);
  DeviceSums device(budget);
  StretchReader reader(source, extent, iterations, first_iteration);
  std::mutex of_iterations;

  const auto read = [&](tbb::flow_control& control) {
    const std::scoped_lock lock(of_iterations);
    Message message = std::make_shared<BookedStretch>();
    if (!reader.read(message->stretch)) control.stop();
    return message;
  };
  const auto sweep = [&](Message message) {
    message->runs = runs.mark(message->stretch);
    message->stretch.sums.reserve(std::min(message->stretch.tasks.size(), source.families.size()));
    book(message->stretch, search);
    return message;
  };
  const auto add = [&](const Message& message) {
    add_stretch(*message, device);
    const std::scoped_lock lock(of_iterations);
    add_iteration_times(message->stretch, iterations);
  };
  tbb::parallel_pipeline(budget.in_flight(message_bytes),
                         tbb::make_filter<void, Message>(serial_in_order, read) &
                             tbb::make_filter<Message, Message>(parallel, sweep) &
                             tbb::make_filter<Message, void>(serial_in_order, add));
  device.longest_task = reader.longest_task();
  return device;
}

}  // namespace ada::booking
