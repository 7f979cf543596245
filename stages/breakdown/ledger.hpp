#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/breakdown/breakdown.hpp"
#include "stages/breakdown/stretch.hpp"
#include "stages/tasks/task_index.hpp"
#include "stages/timeline/host/free_time_blame.hpp"

namespace ada {

// A part of one row, with the evidence that findings need. Its texts last as long as the analysis.
struct LedgerEntry {
  int device = 0;
  IterationKind kind = IterationKind::outside;
  TimePart part = TimePart::free;
  std::string_view category;
  std::string_view name;
  booking::Sum sum;

  // Of tasks, and of gaps without a timeline:
  booking::Slot slot = booking::Slot::kernel;
  std::uint32_t signature = TaskIndex::no_signature;
  bool has_other_shapes = false;  // rare shapes of a type share the entry of the first
  std::uint64_t run = 0;
  NameId group = no_name;

  // Of gaps on a timeline:
  IdleReason reason = IdleReason::short_gap;
  std::string_view call;
  std::string_view source;
  std::string_view reason_call;  // the call that compiles, or the op around the sync
  std::string_view sync_source;

  std::string_view finding;
};

// Some entries that no finding has claimed.
struct Claim {
  using Name = std::function<std::string_view(const LedgerEntry&)>;
  struct NamedTime {
    std::string_view name;
    Nanos time = 0;
  };

  std::vector<const LedgerEntry*> entries;  // the largest first
  Nanos time = 0;                           // less than theirs if only a part is claimed
  std::int64_t count = 0;
  std::array<Nanos, iteration_kind_names.size()> by_kind{};
  std::array<std::int64_t, iteration_kind_names.size()> count_by_kind{};

  // Only this much of the entries, evenly.
  [[nodiscard]] Claim at_most(Nanos limit) const;
  [[nodiscard]] IterationKind main_kind() const;
  // The largest first, without the entries whose name is empty.
  [[nodiscard]] std::vector<NamedTime> by(const Name& name_of_entry = &LedgerEntry::name) const;
};

// All of the window's time, while the findings claim their parts of it.
class Ledger {
 public:
  using Test = std::function<bool(const LedgerEntry&)>;

  void add(const LedgerEntry& entry);
  // For a name that no catalog holds.
  std::string_view keep(std::string_view name) { return names_[names_.intern(name)]; }

  [[nodiscard]] Claim unclaimed(const Test& test) const;
  [[nodiscard]] Nanos time_of(const Test& test) const;
  [[nodiscard]] std::int64_t count_of(const Test& test) const;
  void give(const Claim& claim, std::string_view finding);

  // Rows are entries that differ only in their evidence. The largest come first.
  [[nodiscard]] std::vector<BreakdownRow> rows() const;

 private:
  std::deque<LedgerEntry> entries_;
  Names names_;
};

// Makes times add up to `total`, in proportion to what they are.
void scale_to(std::vector<Nanos>& times, Nanos total);

}  // namespace ada
