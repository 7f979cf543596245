#include "stages/sort/run_store.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ada {
namespace {

// Every sorter may fill this many records, whatever the others hold.
constexpr std::size_t shortest_run = 128;

}  // namespace

RunStore::RunStore(const RecordType& type, SortSpace& space) : type_(type), space_(&space) {}

RunStore::RunStore(RunStore&& other) noexcept
    : type_(other.type_),
      space_(other.space_),
      filling_(std::move(other.filling_)),
      filled_(std::exchange(other.filled_, 0)),
      closing_(std::move(other.closing_)),
      filling_lease_(std::move(other.filling_lease_)),
      runs_(std::move(other.runs_)),
      run_leases_(std::move(other.run_leases_)),
      file_(std::move(other.file_)),
      bytes_in_runs_(other.bytes_in_runs_),
      sorting_(std::move(other.sorting_)) {}

RunStore::~RunStore() {
  sorting_.cancel();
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
  filling_ = std::vector<std::byte>();
  closing_ = std::vector<std::byte>();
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
  } else if (length == space_->budget().run_length &&
             (!closing_.empty() || filling_lease_.extend(space_->filling, filled_))) {
    sorting_.finish();
    closing_.swap(filling_);
    filling_.resize(filled_);
    close_run(closing_);
  } else {
    close_all_runs();
  }
}

void RunStore::close_all_runs() {
  sorting_.finish();
  if (filled_ == 0) return;
  close_run({filling_.data(), filled_});
  sorting_.finish();
}

// The run before it is finished.
void RunStore::close_run(std::span<std::byte> records) {
  Allowance::Lease lease;
  const bool spills = !lease.extend(space_->sorted, records.size());
  if (spills) file_ = space_->spill_file();
  if (!spills) run_leases_.push_back(std::move(lease));
  bytes_in_runs_ += std::exchange(filled_, 0);
  runs_.push_back({.bytes = records.size(), .offset = spills ? file_->reserve(records.size()) : 0});

  // It refers to nothing that moves with this object.
  sorting_.start([type = type_, records, &run = runs_.back(), file = spills ? file_.get() : nullptr] {
    type.sort(records);
    run.first.assign(records.data(), records.data() + type.size);
    run.last.assign(records.data() + records.size() - type.size, records.data() + records.size());
    if (file != nullptr) {
      file->write(run.offset, records);
    } else {
      run.records.assign(records.begin(), records.end());
    }
  });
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
  std::uint64_t bytes = 0;
  for (const SortedRun& part : group) bytes += part.bytes;
  SortedRun run{.offset = file_->reserve(bytes)};
  for (std::vector<std::byte> buffer;; buffer.clear()) {
    for (std::size_t left = length; left > 0; left = length - (buffer.size() / type_.size)) {
      const std::span<const std::byte> records = merger.next(type_, left);
      if (records.empty()) break;
      buffer.insert(buffer.end(), records.begin(), records.end());
    }
    if (buffer.empty()) return run;
    if (run.bytes == 0) run.first.assign(buffer.data(), buffer.data() + type_.size);
    run.last.assign(buffer.data() + buffer.size() - type_.size, buffer.data() + buffer.size());
    file_->write(run.offset + run.bytes, buffer);
    run.bytes += buffer.size();
  }
}

void RunStore::discard(std::span<const SortedRun> runs) const {
  std::vector<SpillFile::Range> spilled;
  for (const SortedRun& run : runs) {
    if (run.records.empty()) spilled.push_back({run.offset, run.bytes});
  }
  file_->discard(std::move(spilled));
}

RunMerger RunStore::merger_of(std::span<const SortedRun> runs) const {
  return {type_, runs, file_.get(), space_->read_length(type_.size)};
}

}  // namespace ada
