#include "stages/breakdown/stretch.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "stages/model/device_work.hpp"

namespace ada::booking {
namespace {

// A device that is fed in time starts the next kernel within a few microseconds.
constexpr Nanos longest_tiny_gap = 5 * microsecond;

class StretchSweep {
 public:
  StretchSweep(Stretch& stretch, WaitSearch search)
      : stretch_(stretch),
        search_(search),
        waiting_from_(search.only_longest_gaps ? TaskClass::none : TaskClass::exchange),
        now_(stretch.window.from) {
    enter_scope();
  }

  void run() {
    for (std::size_t i = 0; i < stretch_.tasks.size(); ++i) {
      const Task& task = stretch_.tasks[i];
      advance_to(task.start, &task);
      running_.push_back({task.task_class, task.start, task.end, i, i < stretch_.carried});
      std::ranges::push_heap(running_, std::greater<>(), &Running::order);
    }
    const Task* next = stretch_.next ? &*stretch_.next : nullptr;
    advance_to(stretch_.window.to, next);
    close_wait(next);
    add_short_gaps();
  }

 private:
  struct Running {
    TaskClass task_class;
    Nanos start;
    Nanos end;
    std::size_t place;
    bool is_counted;

    // Within one class, the task that started first wins, and then the longer one.
    [[nodiscard]] std::tuple<TaskClass, Nanos, Nanos, std::size_t> order() const {
      return {task_class, start, -end, place};
    }
  };

  void advance_to(Nanos time, const Task* next) {
    for (time = std::min(time, stretch_.window.to); now_ < time;) {
      while (!running_.empty() && running_.front().end <= now_) {
        std::ranges::pop_heap(running_, std::greater<>(), &Running::order);
        running_.pop_back();
      }
      if (now_ >= scope_end_) enter_scope();
      if (running_.empty()) {
        book_gap(std::min(time, scope_end_), next);
      } else {
        book_task(running_.front(), std::min(time, scope_end_));
      }
    }
    // Most tasks end before the next starts, and so the heap stays empty.
    if (running_.size() == 1 && running_.front().end <= now_) running_.clear();
  }

  // Finds the iteration that `now_` is in, or the time outside iterations.
  void enter_scope() {
    add_short_gaps();
    const std::vector<Iteration>& iterations = stretch_.iterations;
    while (latest_ + 1 < iterations.size() && iterations[latest_ + 1].start <= now_) ++latest_;
    kind_ = IterationKind::outside;
    scope_end_ = latest_ + 1 < iterations.size() ? iterations[latest_ + 1].start : forever;
    if (iterations.empty()) return;
    if (const Iteration& latest = iterations[latest_]; now_ < latest.start) {
      scope_end_ = latest.start;
    } else if (now_ < latest.end()) {
      kind_ = latest.kind;
      scope_end_ = std::min(scope_end_, latest.end());
    }
  }

  void book_gap(Nanos until, const Task* next) {
    const Nanos length = until - now_;
    SumKey key{.kind = kind_, .slot = length <= longest_tiny_gap ? Slot::tiny_gap : Slot::short_gap};
    if (length >= shortest_long_gap) {
      key.slot = Slot::long_gap;
      key.signature = next == nullptr ? ~std::uint32_t{0} : next->signature;
    }
    add_to_wait(key, length);
    book_until(until, key, true);
  }

  void book_task(Running& holder, Nanos until) {
    const Task& task = stretch_.tasks[holder.place];
    const bool transfers = now_ >= task.transfer_from;
    until = std::min(until, transfers ? task.end : task.transfer_from);
    const SumKey key{stretch_.runs[holder.place], task.signature, task.group, kind_,
                     transfers ? Slot::transfer : task.slot};
    if (task.task_class >= waiting_from_) {
      add_to_wait(key, until - now_);
    } else {
      close_wait(&task);
    }
    book_until(until, key, !std::exchange(holder.is_counted, true));
  }

  void book_until(Nanos until, const SumKey& key, bool counts) {
    const Nanos time = until - now_;
    const bool is_short_gap = key.slot == Slot::tiny_gap || key.slot == Slot::short_gap;
    Sum& sum = is_short_gap ? short_gaps_[key.slot == Slot::tiny_gap ? 0 : 1] : stretch_.sums[key];
    sum.add({time, counts ? 1 : 0, {std::exchange(now_, until), until}});
    if (kind_ == IterationKind::outside) return;
    TimeParts& parts = stretch_.iterations[latest_].time;
    parts.add(part_of(key.slot), time);
    if (key.slot == Slot::exchange) parts.exchange += time;
  }

  void add_short_gaps() {
    for (std::size_t i = 0; const Slot slot : {Slot::tiny_gap, Slot::short_gap}) {
      if (const Sum sum = std::exchange(short_gaps_[i++], {}); sum.count > 0)
        stretch_.sums[{.kind = kind_, .slot = slot}].add(sum);
    }
  }

  void add_to_wait(const SumKey& key, Nanos time) {
    const std::uint64_t iteration = stretch_.first_iteration + latest_;
    if (wait_.pieces++ == 0) wait_ = {.start = now_, .iteration = iteration, .pieces = 1};
    wait_.end = now_ + time;
    if (part_of(key.slot) == TimePart::free) wait_.free += time;
    stretch_.pieces.push_back({key, time, iteration});
  }

  void close_wait(const Task* next) {
    if (wait_.pieces == 0) return;
    const Nanos length = wait_.end - wait_.start;
    if (!stretch_.iterations.empty()) {
      Nanos& longest = stretch_.iterations[wait_.iteration - stretch_.first_iteration].longest_wait;
      longest = std::max(longest, length);
    }
    if (search_.only_longest_gaps ? length > two_longest_[1] : length >= search_.shortest) {
      two_longest_ = {std::max(length, two_longest_[0]), std::min(length, two_longest_[0])};
      wait_.has_next = next != nullptr;
      wait_.next_signature = wait_.has_next ? next->signature : 0;
      wait_.is_next_new = wait_.has_next && next->is_first;
      stretch_.waits.push_back(wait_);
    } else {
      stretch_.pieces.resize(stretch_.pieces.size() - wait_.pieces);
    }
    wait_.pieces = 0;
  }

  Stretch& stretch_;
  WaitSearch search_;
  TaskClass waiting_from_;
  Nanos now_;
  std::vector<Running> running_;  // a heap; tasks below the top may have ended

  std::size_t latest_ = 0;  // of the stretch's iterations
  IterationKind kind_ = IterationKind::outside;
  Nanos scope_end_ = 0;
  std::array<Sum, 2> short_gaps_;  // of this scope; nearly every task follows one, so they skip the hash map

  Wait wait_;  // open if it has pieces
  std::array<Nanos, 2> two_longest_{};
};

}  // namespace

[[gnu::flatten]] void book(Stretch& stretch, WaitSearch search) { StretchSweep(stretch, search).run(); }

}  // namespace ada::booking
