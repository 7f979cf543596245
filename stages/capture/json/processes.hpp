#pragma once

#include <functional>
#include <map>
#include <set>

#include "stages/chrome_trace/raw_trace.hpp"
#include "stages/timeline/records/records.hpp"

namespace ada::capture {

enum class Process : std::uint8_t { other, framework, cann, gc, hardware, communication, overlap };

// What the processes and threads of an Ascend trace are. They are known by their names, never by their ids.
class Processes {
 public:
  // `usual_device` is the number of one that the trace does not number.
  Processes(chrome_trace::RawTrace& trace, int usual_device,
            const std::function<bool(const chrome_trace::RawKind&)>& is_mstx_range);

  [[nodiscard]] Process of(std::int64_t pid) const;
  [[nodiscard]] bool is_group_thread(chrome_trace::ThreadKey thread) const;
  // 0 for the thread "Group 0 Communication".
  [[nodiscard]] std::string_view group_of(chrome_trace::ThreadKey thread) const;
  [[nodiscard]] bool has_ascend_process() const;
  [[nodiscard]] bool has_devices() const { return !devices_.empty(); }
  // See ProfileFacts.
  [[nodiscard]] std::string_view profiler() const;

  // And the counters.
  void describe_threads(TimelineRecords& timeline) const;

 private:
  [[nodiscard]] ProcessName name_of(std::int64_t pid) const;
  [[nodiscard]] TimelineThread thread_of(chrome_trace::ThreadKey key) const;

  const chrome_trace::RawTrace& trace_;
  std::map<std::int64_t, int> devices_;  // by pid
  std::set<std::int64_t> with_ranges_;   // mstx names the program's process after the program
};

}  // namespace ada::capture
