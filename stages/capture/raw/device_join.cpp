#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/model/limits.hpp"
#include "grammars/capture/raw/codes.hpp"
#include "stages/capture/raw/aicpu_join.hpp"
#include "stages/capture/raw/submission_finder.hpp"

namespace ada::capture::raw {
namespace {

// Goes through the logs and the counters of one stream after the other, in order of time.
class DeviceJoin {
 public:
  DeviceJoin(Submitted& submitted, AicpuJoin& aicpu, JoinContext& context)
      : submitted_(submitted), aicpu_(aicpu), context_(context), parts_(context.target.space) {
    // The device's clock gains about 28 µs a second on the host's.
    if (const Settings& settings = metadata_.settings; settings.end) {
      const Nanos end = std::max(*settings.end, submitted.latest);
      latest_possible_ = end + most_drift + ((end - settings.begin) / 1000);
    }
  }

  void begin_stream(StreamKey stream) {
    end_stream();
    stream_ = stream;
    device_ = &devices_[device_in(stream)];
    finder_.begin_stream(stream);
  }

  Sorted<PartRun> finish() {
    end_stream();
    const auto& devices = finder_.finish();
    const bool marks_starts =
        std::ranges::any_of(devices, [](const auto& tasks) { return tasks.second.has_start; });
    for (const auto& [number, tasks] : devices) {
      // A program may use more devices than it profiles.
      if (marks_starts && !tasks.has_start && !metadata_.listing.devices.contains(number)) continue;
      const std::int64_t lost = tasks.skipped + (devices_[number].has_stopped ? 0 : tasks.left);
      add_problem(launches_without_tasks, number, lost,
                  fmt::format("lacks {} of {} tasks", lost, tasks.submitted));
    }
    for (const auto& [number, device] : devices_) {
      const std::int64_t unpaired = device.unpaired + (device.has_stopped ? 0 : device.unfinished);
      if (device.has_stopped && device.unfinished > 0) {
        context_.target.recording.warnings.push_back(
            fmt::format("device {} was still running {} when profiling stopped; such tasks are skipped",
                        number, counted(device.unfinished, "task")));
      }
      add_problem(damaged_records, number, device.too_late,
                  fmt::format("has {} after the capture's end", counted(device.too_late, "time")));
      add_problem(unpaired_records, number, unpaired, "lacks " + counted(unpaired, "record"));
    }
    context_.problems.add(
        file_problem(unknown_kernels, unknown_, Content::tracks, "lacks " + counted(unknown_, "task")));
    return std::move(parts_);
  }

  void add(const Log& log) {
    if (log.time > latest_possible_) {
      ++device_->too_late;
      return;
    }
    const bool is_sub_task = log.edge == Edge::sub_task_start || log.edge == Edge::sub_task_end;
    const std::uint64_t key = key_of(log.task, is_sub_task, log.context, log.thread);
    if (log.edge == Edge::start || log.edge == Edge::sub_task_start) {
      start(key, log, is_sub_task);
    } else if (const auto running = running_.find(key); running == running_.end()) {
      if (!started_before_profile(log)) ++device_->unpaired;
    } else {
      end(running->second, log.time);
      running_.erase(running);
    }
  }

  void add(const Counters& counters) {
    const auto found = running_.find(key_of(counters.task, counters.is_of_sub_task, counters.context, 0));
    if (found == running_.end()) return;
    Running& running = found->second;
    CoreCounts& core = counters.is_of_cube ? running.counts.cube : running.counts.vector;
    const auto events = [&]() -> EventCounts& {
      return counters.is_of_cube ? running.events->cube : running.events->vector;
    };
    if (!counters.is_of_block) {
      core = counters.counts;
      if (context_.table) events() = context_.table->events_of(counters);
      running.is_of_cube = counters.is_of_cube;
    } else if (running.is_of_cube != counters.is_of_cube) {
      // A task's own record covers one kind of core. The other kind of a mixed kernel has only its blocks.
      core.cycles += counters.counts.cycles;
      for (std::size_t pipe = 0; pipe < core.busy.size(); ++pipe)
        core.busy[pipe] += counters.counts.busy[pipe];
      if (context_.table) events().add(context_.table->events_of(counters));
    }
  }

 private:
  // What is wrong with the log of one device.
  struct DeviceLog {
    std::int64_t too_late = 0;
    std::int64_t unpaired = 0;
    std::int64_t unfinished = 0;  // tasks that start, and have no end when their stream's log ends
    bool has_stopped = false;     // it logged the stop of profiling, and may have been busy then
  };

  struct Running {
    TaskRun task;
    PartRun part;
    KernelCounts counts;
    std::optional<bool> is_of_cube;        // which core its own record of counters is of, if it has one
    std::unique_ptr<KernelEvents> events;  // only for the vendor's table, as they are large
    bool is_submitted;
    bool is_unknown_kernel;
    bool has_sub_tasks;
    bool is_sub_task;
  };

  void add_problem(const ProblemKind& kind, std::uint16_t device, std::int64_t count,
                   const std::string& what) {
    context_.problems.add(
        file_problem(kind, count, Content::logs, fmt::format("stars_soc.data.{}", device), what));
  }

  void end_stream() {
    for (const auto& [key, running] : running_) {
      if (running.task.start >= metadata_.settings.begin)
        ++(running.task.start < latest_end_ ? device_->unpaired : device_->unfinished);
    }
    running_ = {};
    unknown_ += std::exchange(early_unknown_, 0);
    has_submitted_ = false;
    latest_end_ = -1;
  }

  // The log may begin while a task runs. That is no loss, unless the task was submitted during the capture.
  bool started_before_profile(const Log& log) {
    const Nanos begin = metadata_.settings.begin;
    if (log.time < begin) return true;
    if (latest_end_ >= 0) return false;
    const SubmissionFinder::Found* found = finder_.find(log.task, log.time);
    return found == nullptr || found->submission.time < begin;
  }

  static std::uint64_t key_of(std::uint16_t task, bool is_sub_task, std::uint16_t context,
                              std::uint16_t thread) {
    return is_sub_task ? task | (std::uint64_t{context} << 16U) | (std::uint64_t{thread} << 32U) |
                             (std::uint64_t{1} << 48U)
                       : task;
  }

  void start(std::uint64_t key, const Log& log, bool is_sub_task) {
    if (const auto parent = is_sub_task ? running_.find(log.task) : running_.end(); parent != running_.end())
      parent->second.has_sub_tasks = true;
    const auto [entry, is_new] = running_.try_emplace(key);
    limits::open_spans.check(running_.size());
    if (!is_new) ++device_->unpaired;
    Running& running = entry->second;
    running = {.task = {.start = log.time,
                        .stream = stream_,
                        .task = log.task,
                        .context = is_sub_task ? log.context : none},
               .part = {.start = log.time, .collective = none},
               .events = context_.table ? std::make_unique<KernelEvents>() : nullptr,
               .is_sub_task = is_sub_task};
    const bool on_core = is_on_core(log.type, is_sub_task);
    if (const SubmissionFinder::Found* found = finder_.find(log.task, log.time)) {
      describe(running, *found, is_sub_task ? std::optional(log.context) : std::nullopt);
      if (found->submission.use == RuntimeType::Use::unknown && !on_core) running.task.work = no_text;
      if (found->submission.use == RuntimeType::Use::profiling_stop) device_->has_stopped = true;
      // A stream may still have tasks from before the capture. But its first tracks may be lost, too.
      if (!std::exchange(has_submitted_, true) && !has_lost_host_records_) early_unknown_ = 0;
    }
    running.is_unknown_kernel = on_core && !running.is_submitted;
    if (running.task.work == no_text) running.task.work = work_of_type(log.type, is_sub_task);
  }

  void describe(Running& running, const SubmissionFinder::Found& found,
                std::optional<std::uint16_t> context) {
    const Submission& submission = found.submission;
    running.is_submitted = true;
    running.task.launch = submission.launch;
    running.task.is_in_graph = running.part.is_in_graph = submission.is_in_graph;
    running.part.device = device_in(stream_);
    running.part.is_on_main_stream = submission.is_on_main_stream;
    if (!context || submission.sub_tasks == 0) {
      running.task.work = submission.work;
      if (submission.sub_tasks == 0)
        std::tie(running.part.collective, running.part.run, running.part.part) =
            std::tuple(submission.collective, found.runs, submission.part);
      return;
    }
    SpillArray<SubTask>& all = submitted_.sub_tasks;
    const auto places =
        std::views::iota(submission.first_sub_task, submission.first_sub_task + submission.sub_tasks);
    const auto place =
        std::ranges::partition_point(places, [&](std::uint32_t i) { return all[i].context < *context; });
    if (place == places.end() || all[*place].context != *context) return;
    SubTask sub_task = all[*place];
    ++sub_task.runs;
    all.set(*place, sub_task);
    running.task.work = sub_task.work;
    std::tie(running.part.collective, running.part.run, running.part.part) =
        std::tuple(submission.collective, sub_task.runs, sub_task.part);
  }

  TextId work_of_type(std::uint8_t type, bool is_sub_task) {
    TextId& work = works_of_types_[is_sub_task ? 1 : 0][type];
    const Texts& texts = metadata_.texts;
    if (work == no_text)
      work = texts.intern_value(
          Work{.name = texts.intern(name_or_code(is_sub_task ? sub_task_type_name : queue_type_name, type))});
    return work;
  }

  void add_table_row(const Running& running) const {
    if (running.part.collective == none) {
      running.events->is_of_cube = running.is_of_cube;
      context_.table->add_task(running.task, *running.events);
    } else {
      context_.table->add_part(running.task, submitted_.collectives[running.part.collective]);
    }
  }

  void end(Running& running, Nanos time) {
    if (!running.is_sub_task) latest_end_ = time;
    if (running.has_sub_tasks) return;
    running.task.end = running.part.end = time;
    const bool has_pipes = running.is_of_cube.has_value() && !metadata_.settings.pipes.empty();
    context_.emitter.add_task(running.task, has_pipes ? &running.counts : nullptr);
    if (context_.table) add_table_row(running);
    if (running.part.collective != none) parts_.add(running.part);
    if (aicpu_.is_used()) aicpu_.add(running.task, running.is_submitted);
    if (running.is_unknown_kernel && time >= metadata_.settings.begin)
      ++(has_submitted_ ? unknown_ : early_unknown_);
  }

  Submitted& submitted_;
  AicpuJoin& aicpu_;
  JoinContext& context_;
  const RawMetadata& metadata_ = context_.metadata;
  SubmissionFinder finder_{submitted_.tasks, metadata_};
  Sorted<PartRun> parts_;
  StreamKey stream_{};
  boost::unordered_flat_map<std::uint64_t, Running> running_;
  std::array<std::array<TextId, 256>, 2> works_of_types_{};  // for tasks of which only the device tells
  Nanos latest_possible_ = forever;
  bool has_lost_host_records_ = context_.problems.lost_host_records();
  std::map<std::uint16_t, DeviceLog> devices_;
  DeviceLog* device_ = nullptr;
  Nanos latest_end_ = -1;           // of a whole task of this stream
  bool has_submitted_ = false;      // a task of this stream has been found on the host
  std::int64_t early_unknown_ = 0;  // kernels before that
  std::int64_t unknown_ = 0;
};

}  // namespace

Sorted<PartRun> join_devices(Sorted<Log> logs, Sorted<Counters> counters, Submitted& submitted,
                             AicpuJoin& aicpu, JoinContext& context) {
  logs.finish();
  counters.finish();
  DeviceJoin join(submitted, aicpu, context);
  auto counted = counters.cursor();
  for (auto log = logs.cursor(); log;) {
    const StreamKey stream = log->stream;
    join.begin_stream(stream);
    while (counted && counted->stream < stream) counted.advance();
    for (; log && log->stream == stream; log.advance()) {
      const Nanos until = log->edge >= Edge::sub_task_end ? log->time : log->time - 1;
      for (; counted && counted->stream == stream && counted->time <= until; counted.advance())
        join.add(*counted);
      join.add(*log);
    }
  }
  return join.finish();
}

}  // namespace ada::capture::raw
