#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stages/breakdown/entries.hpp"

namespace ada {

// What findings need to know beyond the ledger.
struct BreakdownClues {
  // Where the program issued the kernels of a run.
  struct RunSite {
    std::vector<std::string> ops;
    std::string source;
  };

  // The slowest iteration, where that is far slower than the median and has no stall.
  struct SlowIteration {
    Iteration iteration;
    TimePart part;          // of the row that grew most,
    std::string_view type;  // and its type of task, unless it is free time
    Nanos growth;
  };

  static constexpr std::size_t most_run_sites = 12;

  booking::KernelRuns runs;
  std::map<std::uint64_t, RunSite> run_sites;  // of the runs that could save most; needs a timeline
  std::optional<SlowIteration> slow_iteration;
};

class BreakdownBuilder {
 public:
  // `timeline` may be null. Without `tells_causes`, free time gets no cause and is no stall.
  BreakdownBuilder(const TaskIndex& index, const TaskList& tasks, const DeviceWork& work,
                   TimelineAnalysis* timeline, bool tells_causes, const Budget& budget);

  // Books the tasks. It comes before the timeline is analysed, as that labels its gaps by the result.
  void book(const Filter& filter);

  // Once the timeline is analysed. Where no tasks are listed, the totals of the steps stand in.
  Ledger make_ledger(std::string_view collective_prefix, int usual_device);

  // Once the findings have claimed their time.
  void finish(const Ledger& ledger);

  std::shared_ptr<TimeBreakdown> breakdown;
  BreakdownClues clues;

 private:
  struct LeftOutWait {
    Window time;
    booking::LeftOut reason;
  };

  struct Device {
    booking::DeviceSums booked;
    // Places in `left_out_` and in the device's iterations. The first two move on as the timeline's gaps ask.
    std::uint64_t iteration;
    std::uint64_t wait;
    std::uint64_t waits_end;
  };

  [[nodiscard]] std::vector<Iteration> steps_of(int device, const Filter& filter) const;
  void book_device(int device, const Filter& filter, const booking::RunFinder& runs);
  void add_stall(int device, const booking::Wait& wait);
  void summarise_kinds();
  void explain_slowest(const booking::RunFinder& runs);
  void probe_runs();
  std::int32_t scope_at(int device, Nanos time);
  void name_stalls();
  void add_totals(int usual_device, Ledger& ledger);

  booking::TaskSource source_;
  TimelineAnalysis* timeline_;
  bool tells_causes_;
  const Budget& budget_;
  std::map<int, Device> devices_;
  SpillArray<LeftOutWait> left_out_;
};

}  // namespace ada
