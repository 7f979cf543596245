#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "grammars/capture/raw/metrics.hpp"
#include "stages/capture/kernel_details.hpp"
#include "stages/capture/raw/reading/metadata.hpp"
#include "stages/capture/raw/tasks.hpp"

namespace ada::capture::raw {

// The exact counts of one kernel. Those of a kind of core that it did not use are zero.
struct KernelEvents {
  EventCounts cube;
  EventCounts vector;
  std::optional<bool> is_of_cube;  // which core its own record is of, if it has one
};

// Fills the vendor's kernel table from raw data.
class RawDetailRows {
 public:
  RawDetailRows(const RawMetadata& metadata, KernelDetails& table, const Budget& budget);

  [[nodiscard]] bool has_counters() const { return !columns_.empty(); }

  // Other reports need only rounded counts, so the exact ones wait here while `counters` are sorted.
  void keep_events(std::span<Counters> counters, std::span<const EventCounts> events);
  [[nodiscard]] EventCounts events_of(const Counters& counters) const { return events_[counters.events]; }

  // A task that the table does not list is passed over.
  void add_task(const TaskRun& run, const KernelEvents& events);
  void add_part(const TaskRun& run, const CalledCollective& collective);
  void add_collective(std::string_view name, const CalledCollective& collective, std::uint16_t device,
                      Window time);

 private:
  struct Column {
    Metric metric;
    bool is_of_cube;
  };

  void add_columns(const CountedEvents& counted, std::string_view prefix, bool is_of_cube);
  void add_row(const TaskRun& run, TextId work, const KernelDetails::Counters& counters);
  std::optional<std::uint32_t> describe(const Work& work);
  [[nodiscard]] KernelDetails::Counters counters_of(const TaskRun& run, const Work& work,
                                                    const KernelEvents& events) const;

  const RawMetadata& metadata_;
  KernelDetails& table_;
  std::vector<Column> columns_;  // beside the table's
  SpillArray<EventCounts> events_;
  boost::unordered_flat_map<TextId, std::optional<std::uint32_t>> descriptions_;  // by work
};

}  // namespace ada::capture::raw
