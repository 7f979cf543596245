#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <vector>

#include "stages/sort/background_run.hpp"
#include "stages/sort/by_key.hpp"
#include "stages/sort/run_merger.hpp"
#include "stages/sort/sort_space.hpp"

namespace ada {

// Sorts any number of records within the budget. The result can be read more than once. Of equal records,
// the one that was added later comes first.
template <class Record, class Order>
class ExternalSorter {
 public:
  using Merger = RunMerger<Record, Order>;

  // Goes through the sorted records one at a time, as a join does.
  class Cursor {
   public:
    explicit Cursor(Merger merger) : merger_(std::move(merger)), ahead_(merger_.next(any_length)) {}

    explicit operator bool() const { return !ahead_.empty(); }
    const Record& operator*() const { return ahead_.front(); }
    const Record* operator->() const { return ahead_.data(); }
    void advance() { ahead_ = ahead_.size() > 1 ? ahead_.subspan(1) : merger_.next(any_length); }

   private:
    static constexpr std::size_t any_length = ~std::size_t{0};

    Merger merger_;
    std::span<const Record> ahead_;
  };

  explicit ExternalSorter(SortSpace& space) : space_(&space) {}
  ExternalSorter(ExternalSorter&&) noexcept = default;
  ExternalSorter& operator=(ExternalSorter&&) = delete;
  ExternalSorter(const ExternalSorter&) = delete;
  ExternalSorter& operator=(const ExternalSorter&) = delete;
  ~ExternalSorter() {
    if (background_) background_->abandon();
    if (file_.use_count() > 1) discard(runs_);
  }

  [[gnu::always_inline, gnu::flatten]] void add(const Record& record) {
    if (filling_.size() == filling_.capacity()) [[unlikely]] {
      make_room();
    }
    // This keeps the vector's own growing out of the inlined code.
    if (filling_.size() == filling_.capacity()) __builtin_unreachable();
    filling_.push_back(record);
  }

  // Takes over records that were added after all of ours.
  void append(ExternalSorter&& later) {
    ExternalSorter taken(std::move(later));
    close_all_runs();
    taken.close_all_runs();
    std::ranges::move(taken.runs_, std::back_inserter(runs_));
    std::ranges::move(taken.run_leases_, std::back_inserter(run_leases_));
    if (taken.file_) file_ = std::move(taken.file_);
    size_ += taken.size_;
  }

  // Sorts what is still unsorted, which read() needs. More may be added afterwards.
  void finish() {
    close_all_runs();
    if (background_) std::exchange(background_, nullptr)->abandon();
    filling_ = std::vector<Record>();
    filling_lease_ = {};
    while (file_ && Merger::overlap(runs_) > space_->fan_in()) merge_neighbours();
  }

  [[nodiscard]] Merger read() const { return {runs_, file_.get(), read_length()}; }
  [[nodiscard]] Cursor cursor() const { return Cursor(read()); }
  [[nodiscard]] std::uint64_t size() const { return size_ + filling_.size(); }

 private:
  using Run = SortedRun<Record>;

  // Every sorter may fill this many records, whatever the others hold.
  static constexpr std::size_t shortest_run = 128;

  [[nodiscard]] std::size_t read_length() const { return space_->read_length(sizeof(Record)); }

  [[gnu::noinline]] void make_room() {
    const std::size_t size = filling_.size();
    const std::size_t larger = std::min(space_->budget().run_length, std::max<std::size_t>(8, 2 * size));
    if (larger > size && (larger <= shortest_run ||
                          filling_lease_.extend(space_->filling, (larger - size) * sizeof(Record)))) {
      filling_.reserve(larger);
    } else if (!close_run_in_background()) {
      close_run();
    }
  }

  // This takes a second buffer, and is for runs of full length that must spill.
  bool close_run_in_background() {
    const std::size_t length = filling_.size();
    const std::size_t bytes = length * sizeof(Record);
    if (!space_->run_in_background || length < space_->budget().run_length || space_->sorted.left() >= bytes)
      return false;
    if (!background_) {
      if (!filling_lease_.extend(space_->filling, bytes)) return false;
      background_ = std::make_shared<BackgroundRun<Record, Order>>();
    }
    if (background_->is_busy()) return false;
    background_->finish(runs_);
    add_run(true);
    background_->begin(filling_, *file_, runs_);
    filling_.reserve(length);
    space_->run_in_background([run = background_] { run->work(); });
    return true;
  }

  void close_all_runs() {
    close_run();
    if (background_) background_->finish(runs_);
  }

  void close_run() {
    if (filling_.empty()) return;
    Allowance::Lease lease;
    const bool spills = !lease.extend(space_->sorted, filling_.size() * sizeof(Record));
    Run& run = add_run(spills);
    sort_and_spill<Order>(std::span(filling_), run, spills ? file_.get() : nullptr);
    if (!spills) {
      run.records = filling_;
      run_leases_.push_back(std::move(lease));
    }
    filling_.clear();
  }

  // For the records that are being filled.
  Run& add_run(bool spills) {
    if (spills) file_ = space_->spill_file();
    size_ += filling_.size();
    return runs_.emplace_back(Run{.length = filling_.size(),
                                  .offset = spills ? file_->reserve(filling_.size() * sizeof(Record)) : 0});
  }

  // Only neighbours are merged, since the order of runs breaks ties.
  void merge_neighbours() {
    std::vector<Run> merged;
    for (std::span<const Run> rest = runs_; !rest.empty();) {
      const auto group = rest.first(std::min(rest.size(), space_->fan_in()));
      rest = rest.subspan(group.size());
      merged.push_back(merge_into_one(group));
      discard(group);
    }
    runs_ = std::move(merged);
    run_leases_.clear();
  }

  Run merge_into_one(std::span<const Run> group) {
    Cursor cursor(Merger(group, file_.get(), read_length()));
    Run run{.first = *cursor, .offset = file_->size()};
    for (std::vector<Record> buffer; cursor; buffer.clear()) {
      for (; cursor && buffer.size() < read_length(); cursor.advance()) buffer.push_back(*cursor);
      run.last = buffer.back();
      run.length += buffer.size();
      file_->append<Record>(buffer);
    }
    return run;
  }

  void discard(std::span<const Run> runs) const {
    for (const Run& run : runs) {
      if (run.records.empty()) file_->discard(run.offset, run.length * sizeof(Record));
    }
  }

  SortSpace* space_;
  std::vector<Record> filling_;
  Allowance::Lease filling_lease_;
  std::shared_ptr<BackgroundRun<Record, Order>> background_;
  std::vector<Run> runs_;  // in the order of adding
  std::vector<Allowance::Lease> run_leases_;
  std::shared_ptr<SpillFile> file_;
  std::uint64_t size_ = 0;  // in `runs_`
};

}  // namespace ada
