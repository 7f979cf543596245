#include "stages/breakdown/stretch_reader.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace ada::booking {
namespace {

using structure::Family;

// The times of a table and of a timeline differ by this much in older exports.
constexpr Nanos same_time_within = 2 * microsecond;

TaskClass class_of_kernel(Family family) {
  if (family == Family::matmul || family == Family::attention) return TaskClass::heavy;
  return family == Family::exchange || family == Family::communication ? TaskClass::exchange
                                                                       : TaskClass::kernel;
}

bool sends_or_receives(std::string_view type) {
  return boost::icontains(type, "send") || boost::icontains(type, "recv") ||
         boost::icontains(type, "receive");
}

}  // namespace

TaskSource::TaskSource(const TaskIndex& its_index, const TaskList& its_tasks, const DeviceWork& its_work)
    : index(its_index), tasks(its_tasks), work(its_work) {
  for (const Signature& signature : index.signatures) {
    const TaskGroup& group = index.groups[signature.group];
    const std::string_view type = index.catalog->ops[group.type];
    families.push_back(structure::family_of(type));
    is_point_to_point.push_back(index.catalog->traits(group.event).phase == Phase::communication &&
                                sends_or_receives(type));
  }
}

StretchReader::StretchReader(const TaskSource& source, const Extent& extent,
                             const SpillArray<Iteration>& iterations)
    : source_(source),
      extent_(extent),
      iterations_(iterations),
      is_own_(source.index.work_places(extent.device)),
      has_run_(source.index.signatures.size()),
      task_(extent.first_task) {
  advance();
  has_ended_ = seen_.from == forever;
  from_ = extent_.limit.clamp(seen_.from);
}

// Fills `ahead_` in place, as copying a task that was just written stalls the CPU.
void StretchReader::advance() {
  while (task_ < source_.tasks.size()) {
    const DeviceTask listed = source_.tasks[task_++];
    if (!is_own_[listed.place]) continue;
    if (listed.start >= extent_.visible.to) break;
    const bool is_first = !has_run_[listed.signature];
    if (is_first) has_run_[listed.signature] = true;
    if (listed.end <= extent_.visible.from && listed.start < extent_.visible.from) continue;
    seen_.widen({listed.start, listed.end});
    longest_task_ = std::max(longest_task_, listed.end - listed.start);
    if (listed.end <= std::max(listed.start, extent_.limit.from)) continue;

    const TaskClass task_class = class_of_kernel(source_.families[listed.signature]);
    Task& task = ahead_.emplace();
    task.start = listed.start;
    task.end = task.transfer_from = listed.end;
    task.index = task_ - 1;
    task.signature = listed.signature;
    task.group = no_name;
    task.task_class = task_class;
    task.slot = task_class == TaskClass::exchange ? Slot::exchange : Slot::kernel;
    task.is_first = is_first;
    if (const TaskRole role = source_.index.places[listed.place].role; communicates(role))
      split_collective(task, role);
    return;
  }
  ahead_.reset();
}

// A collective waits until all its ranks have come, and then moves its data.
void StretchReader::split_collective(Task& task, TaskRole role) {
  constexpr std::uint64_t most_tried = 64;
  task.task_class = TaskClass::collective;
  task.slot = role == TaskRole::receive ? Slot::bubble : Slot::unsplit;

  const SpillArray<Collective>& all = source_.work.collectives;
  while (collective_ < all.size() && all[collective_].start + same_time_within < task.start) ++collective_;
  for (std::uint64_t i = collective_; i < std::min(all.size(), collective_ + most_tried); ++i) {
    const Collective collective = all[i];
    if (collective.start - same_time_within > task.start) return;
    if (std::abs(collective.start + collective.duration - task.end) > same_time_within) continue;
    task.group = collective.group;
    const Nanos transfer = collective.best_transfer();
    if (transfer == Collective::unknown) return;
    task.slot = source_.is_point_to_point[task.signature] ? Slot::bubble : Slot::wait;
    task.transfer_from = std::max(task.start, task.end - transfer);
    return;
  }
}

// A cut must not part a wait, and should not part a run of small kernels. The longer a stretch grows, the
// less choosy this is.
bool StretchReader::is_good_cut(const Task& task, std::size_t size) {
  if (size < usual_tasks) return false;
  if (size >= 4 * usual_tasks) return size >= 16 * usual_tasks || task.task_class <= TaskClass::kernel;
  if (size >= 2 * usual_tasks && task.task_class == TaskClass::heavy) return true;
  while (upcoming_ < iterations_.size() && iterations_[upcoming_].start < task.start) ++upcoming_;
  return task.task_class <= TaskClass::kernel && upcoming_ < iterations_.size() &&
         iterations_[upcoming_].start == task.start;
}

bool StretchReader::read(Stretch& stretch) {
  if (has_ended_) return false;
  stretch.tasks.reserve(2 * usual_tasks);
  stretch.tasks = running_;
  stretch.carried = running_.size();
  for (; ahead_ && ahead_->start < extent_.limit.to; advance()) {
    if (is_good_cut(*ahead_, stretch.tasks.size() - stretch.carried)) break;
    stretch.tasks.push_back(*ahead_);
  }
  stretch.next = ahead_;
  has_ended_ = !ahead_ || ahead_->start >= extent_.limit.to;
  Nanos to = ahead_ ? ahead_->start : seen_.to;
  if (!ahead_ && iteration_ < iterations_.size())
    to = std::max(to, iterations_[iterations_.size() - 1].end());
  stretch.window = {from_, std::max(from_, extent_.limit.clamp(to))};
  add_iterations(stretch);

  from_ = stretch.window.to;
  running_.clear();
  for (const Task& task : stretch.tasks) {
    if (task.end > from_) running_.push_back(task);
  }
  return true;
}

void StretchReader::add_iterations(Stretch& stretch) {
  while (iteration_ + 1 < iterations_.size() && iterations_[iteration_ + 1].start <= from_) ++iteration_;
  stretch.first_iteration = iteration_;
  for (std::uint64_t i = iteration_; i < iterations_.size(); ++i) {
    Iteration iteration = iterations_[i];
    if (i > iteration_ && iteration.start >= stretch.window.to) break;
    iteration.time = {};
    stretch.iterations.push_back(iteration);
  }
}

}  // namespace ada::booking
