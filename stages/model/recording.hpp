#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/catalog.hpp"
#include "core/model/notes.hpp"
#include "core/model/problems.hpp"
#include "stages/model/analysis.hpp"
#include "stages/sort/span_store.hpp"

namespace ada {

struct DeviceWork;

// The unit that gets a set of reports: one dump of a GE log, or all of an input in another format.
struct Recording {
  Recording(SortSpace& space, std::shared_ptr<const Catalog> names)
      : catalog(std::move(names)), spans(space), instants(space), link_ends(space), counters(space) {}

  std::shared_ptr<const Catalog> catalog;
  SpanStore spans;
  SpanStore instants;  // each ends where it starts
  // These two are read only for a report that wants a timeline's details.
  ExternalSorter<LinkEnd, ByKey<&LinkEnd::time>> link_ends;
  ExternalSorter<CounterSample, ByKey<&CounterSample::time>> counters;

  // All that the host and the devices did, where `spans` are only the ranked part of it. Reports that show
  // a timeline take this in place of the recording, and it is analysed first.
  std::unique_ptr<Recording> timeline;
  std::optional<Filter> timeline_filter;  // once the recording is prepared

  std::string_view format;  // its name
  std::optional<int> rank;
  std::string process;                   // its label in a log that several processes share without ranks
  std::size_t overtaken = 0;             // recordings of its rank that opened before it and are still open
  std::optional<std::int64_t> declared;  // records, by the input's own count
  std::int64_t records = 0;
  Problems problems;
  std::vector<std::string> warnings;
  bool is_cut = false;                       // the input ends before the recording does
  bool holds_first_calls = true;             // the program did not run before it
  std::optional<std::uint64_t> fingerprint;  // of the first record: tells a recording that is read again

  std::optional<Nanos> origin;        // that --from and --to count from, if not the earliest start
  std::optional<Window> step_window;  // the time of the steps that --step names, if the recording has steps

  std::shared_ptr<Analysis> analysis;  // null if the format has none
  std::any format_data;                // what a format's importers keep for that format's own reports

  // For the reports of the format whose analysis is a `Result`.
  template <class Result>
  [[nodiscard]] const Result& result() const {
    return dynamic_cast<const Result&>(*analysis);
  }

  // Both are whole once the recording is analysed.
  Notes notes;
  std::shared_ptr<DeviceWork> device_work;  // null for a profile of the host
};

}  // namespace ada
