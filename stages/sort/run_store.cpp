#include "stages/sort/run_store.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <mutex>
#include <utility>

namespace ada {
namespace {

// Every sorter may fill this many records, whatever the others hold.
constexpr std::size_t shortest_run = 128;

// Sorts the records of a run, and writes them to its place in the spill file, if it has one.
void sort_and_spill(const RecordType& type, std::span<std::byte> records, SortedRun& run,
                    const SpillFile* file) {
  type.sort(records);
  run.first.assign(records.data(), records.data() + type.size);
  run.last.assign(records.data() + records.size() - type.size, records.data() + records.size());
  if (file != nullptr) file->write_reserved<std::byte>(run.offset, records);
}

}  // namespace

// A full run that another thread may sort and spill while its sorter fills the next. Whichever comes first
// does the work, so it is done even if no other thread is free.
class RunStore::BackgroundRun {
 public:
  explicit BackgroundRun(const RecordType& type) : type_(type) {}

  // Takes the records of the last of `runs`, and leaves the buffer of the run before in their place.
  void begin(std::vector<std::byte>& records, const SpillFile& file, const std::vector<SortedRun>& runs) {
    const std::scoped_lock lock(mutex_);
    records_.swap(records);
    run_ = runs.back();
    place_ = runs.size() - 1;
    file_ = &file;
  }

  // Whether another thread is at work on it.
  bool is_busy() { return !std::unique_lock(mutex_, std::try_to_lock).owns_lock(); }

  // For any thread, any number of times.
  void work() {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) return;
    try {
      sort_and_spill(type_, records_, run_, file_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    file_ = nullptr;
  }

  // Completes the run, if one has begun.
  void finish(std::vector<SortedRun>& runs) {
    work();
    if (failure_) std::rethrow_exception(failure_);
    if (run_.bytes > 0) runs[place_] = std::exchange(run_, {});
  }

  // Afterwards no thread touches the file.
  void abandon() {
    const std::scoped_lock lock(mutex_);
    file_ = nullptr;
    records_ = std::vector<std::byte>();
  }

 private:
  RecordType type_;
  std::mutex mutex_;
  std::vector<std::byte> records_;
  const SpillFile* file_ = nullptr;  // null unless work is left
  SortedRun run_;
  std::size_t place_ = 0;
  std::exception_ptr failure_;
};

RunStore::RunStore(const RecordType& type, SortSpace& space) : type_(type), space_(&space) {}

RunStore::RunStore(RunStore&& other) noexcept
    : type_(other.type_),
      space_(other.space_),
      filling_(std::move(other.filling_)),
      filled_(std::exchange(other.filled_, 0)),
      filling_lease_(std::move(other.filling_lease_)),
      background_(std::move(other.background_)),
      runs_(std::move(other.runs_)),
      run_leases_(std::move(other.run_leases_)),
      file_(std::move(other.file_)),
      bytes_in_runs_(other.bytes_in_runs_) {}

RunStore::~RunStore() {
  if (background_) background_->abandon();
  if (file_.use_count() > 1) discard(runs_);
}

void RunStore::append(RunStore&& later) {
  RunStore taken(std::move(later));
  close_all_runs();
  taken.close_all_runs();
  std::ranges::move(taken.runs_, std::back_inserter(runs_));
  std::ranges::move(taken.run_leases_, std::back_inserter(run_leases_));
  if (taken.file_) file_ = std::move(taken.file_);
  bytes_in_runs_ += taken.bytes_in_runs_;
}

void RunStore::finish() {
  close_all_runs();
  if (background_) std::exchange(background_, nullptr)->abandon();
  filling_ = std::vector<std::byte>();
  filling_lease_ = {};
  while (file_ && RunMerger::overlap(type_, runs_) > space_->fan_in()) merge_neighbours();
}

[[gnu::noinline]] void RunStore::make_room() {
  const std::size_t length = filled_ / type_.size;
  const std::size_t larger = std::min(space_->budget().run_length, std::max<std::size_t>(8, 2 * length));
  if (larger > length &&
      (larger <= shortest_run || filling_lease_.extend(space_->filling, (larger - length) * type_.size))) {
    filling_.reserve(larger * type_.size);  // so that it grows by no more than was leased
    filling_.resize(larger * type_.size);
  } else if (!close_run_in_background()) {
    close_run();
  }
}

// This takes a second buffer, and is for runs of full length that must spill.
bool RunStore::close_run_in_background() {
  const std::size_t full = filled_;
  if (!space_->run_in_background || full < space_->budget().run_length * type_.size ||
      space_->sorted.left() >= full)
    return false;
  if (!background_) {
    if (!filling_lease_.extend(space_->filling, full)) return false;
    background_ = std::make_shared<BackgroundRun>(type_);
  }
  if (background_->is_busy()) return false;
  background_->finish(runs_);
  add_run(true);
  background_->begin(filling_, *file_, runs_);
  filling_.resize(full);
  space_->run_in_background([run = background_] { run->work(); });
  return true;
}

void RunStore::close_all_runs() {
  close_run();
  if (background_) background_->finish(runs_);
}

void RunStore::close_run() {
  if (filled_ == 0) return;
  const std::span<std::byte> records(filling_.data(), filled_);
  Allowance::Lease lease;
  const bool spills = !lease.extend(space_->sorted, records.size());
  SortedRun& run = add_run(spills);
  sort_and_spill(type_, records, run, spills ? file_.get() : nullptr);
  if (spills) return;
  run.records.assign(records.begin(), records.end());
  run_leases_.push_back(std::move(lease));
}

// For the records that are being filled, whose place it frees.
SortedRun& RunStore::add_run(bool spills) {
  if (spills) file_ = space_->spill_file();
  const std::size_t filled = std::exchange(filled_, 0);
  bytes_in_runs_ += filled;
  return runs_.emplace_back(SortedRun{.bytes = filled, .offset = spills ? file_->reserve(filled) : 0});
}

// Only neighbours are merged, since the order of runs breaks ties.
void RunStore::merge_neighbours() {
  std::vector<SortedRun> merged;
  for (std::span<const SortedRun> rest = runs_; !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), space_->fan_in()));
    rest = rest.subspan(group.size());
    merged.push_back(merge_into_one(group));
    discard(group);
  }
  runs_ = std::move(merged);
  run_leases_.clear();
}

SortedRun RunStore::merge_into_one(std::span<const SortedRun> group) {
  const std::size_t length = space_->read_length(type_.size);
  RunMerger merger = merger_of(group);
  SortedRun run{.offset = file_->size()};
  for (std::vector<std::byte> buffer;; buffer.clear()) {
    for (std::size_t left = length; left > 0; left = length - (buffer.size() / type_.size)) {
      const std::span<const std::byte> records = merger.next(type_, left);
      if (records.empty()) break;
      buffer.insert(buffer.end(), records.begin(), records.end());
    }
    if (buffer.empty()) return run;
    if (run.bytes == 0) run.first.assign(buffer.data(), buffer.data() + type_.size);
    run.last.assign(buffer.data() + buffer.size() - type_.size, buffer.data() + buffer.size());
    run.bytes += buffer.size();
    file_->append<std::byte>(buffer);
  }
}

void RunStore::discard(std::span<const SortedRun> runs) const {
  for (const SortedRun& run : runs) {
    if (run.records.empty()) file_->discard(run.offset, run.bytes);
  }
}

RunMerger RunStore::merger_of(std::span<const SortedRun> runs) const {
  return {type_, runs, file_.get(), space_->read_length(type_.size)};
}

}  // namespace ada
