#include "stages/ge/executions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"

namespace ada::ge {
namespace {

class LogAnalysis : public Analysis {
 public:
  [[nodiscard]] std::unique_ptr<Attributor> make_attributor(const Attributor::Setup& setup) const override {
    return std::make_unique<SelfTimeSweep<ExecutionRule>>(setup);
  }

  void finish(Recording& /*dump*/, Profile& profile) override {
    const std::optional<NameId> execute = profile.catalog->events().find("[Execute]");
    Nanos total = 0;
    Nanos self = 0;
    for (const OpTotals& totals : profile.ops) {
      if (totals.event != execute) continue;
      total += totals.total;
      self += totals.self;
    }
    const double share = fraction(self, total);
    profile.causes.push_back({"unaccounted",
                              fmt::format("{} of the time in Execute ({}) is not in any child span",
                                          percent_text(share), duration_text(self)),
                              share});
  }
};

}  // namespace

// It has no state, so all dumps share one.
std::shared_ptr<Analysis> make_analysis() {
  static const auto analysis = std::make_shared<LogAnalysis>();
  return analysis;
}

ExecutionRule::ExecutionRule(const Attributor::Setup& setup, RowOutput& output)
    : output_(output),
      model_(setup.catalog.ops.find("[Model]").value_or(~NameId{0})),
      open_(setup.catalog.tracks.size()),
      held_(setup.budget, Budget::Cache::lookups) {
  const Names& events = setup.catalog.events();
  for (NameId event = 0; event < events.size(); ++event) roles_.push_back(role_of(events[event]));
}

void ExecutionRule::open_with_role(const Row& row) {
  const EventRole role = roles_[row.event];
  close_executions(row.track, (role == EventRole::execute ? row.end : row.start) - 1);
  if (role == EventRole::execute) {
    open_[row.track].push_back({.row = row});
  } else if (Execution* execution = containing(row)) {
    execution->launches.add(role, row.owner);
  }
}

// The innermost one, or null.
ExecutionRule::Execution* ExecutionRule::containing(const Row& row) {
  std::vector<Execution>& executions = open_[row.track];
  if (executions.empty()) return nullptr;
  // One with the same end may have opened after the row.
  const auto contains = [&](const Execution& outer) {
    return outer.row.end >= row.end && outer.row.index <= row.index;
  };
  if (contains(executions.back())) return &executions.back();
  const auto past = std::ranges::partition_point(executions, contains);
  return past == executions.begin() ? nullptr : &past[-1];
}

void ExecutionRule::hold_or_emit(const Row& row) {
  Execution* execution = row.owner == model_ ? containing(row) : nullptr;
  if (execution == nullptr) {
    output_.add(row);
    return;
  }
  const std::uint64_t slot = unused_.size > 0 ? unused_.first : held_.size();
  if (unused_.size > 0) unused_ = {held_[slot].next, unused_.last, unused_.size - 1};
  held_.set(slot, {.row = row});
  join(execution->held, {slot, slot, 1});
}

void ExecutionRule::join(HeldList& list, const HeldList& later) {
  if (later.size == 0) return;
  if (list.size > 0) held_.set(list.last, {held_[list.last].row, later.first});
  list = {list.size > 0 ? list.first : later.first, later.last, list.size + later.size};
}

// All rows in these executions are closed already, as they end no later.
void ExecutionRule::close_executions(TrackId track, Nanos ending_by) {
  std::vector<Execution>& executions = open_[track];
  while (!executions.empty() && executions.back().row.end <= ending_by) {
    Execution done = executions.back();
    executions.pop_back();
    if (executions.empty()) {
      done.row.opens_category = true;
      done.row.category = static_cast<std::uint8_t>(done.launches.type());
      emit(done);
      continue;
    }
    Execution& outer = executions.back();
    outer.launches.add(done.launches);
    if (done.launches.empty()) {  // the outer one may yet find an owner
      join(outer.held, done.held);
      hold_or_emit(done.row);
    } else {
      emit(done);
    }
  }
}

void ExecutionRule::emit(const Execution& done) {
  const auto book = [this, owner = done.launches.only_owner()](Row row) {
    row.owner = owner.value_or(row.owner);
    output_.add(row);
  };
  for (std::uint64_t slot = done.held.first, left = done.held.size; left > 0; --left) {
    const HeldRow held = held_[slot];
    book(held.row);
    slot = held.next;
  }
  join(unused_, done.held);
  book(done.row);
}

}  // namespace ada::ge
