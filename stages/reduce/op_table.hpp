#pragma once

#include <map>
#include <string>
#include <utility>

#include "stages/reduce/profile.hpp"

namespace ada {

// Totals by the names of owner and event, which unlike a Profile outlive their recording and add up over
// recordings, ranks and files.
class OpTable {
 public:
  using Key = std::pair<std::string, std::string>;  // owner and event, as valid UTF-8
  struct Entry : Calls {
    Phase phase = Phase::other;
    bool is_ranked = true;  // not so for the [Compute] spans of a GE log
    Sketch sketch;
    bool may_warm_up = false;  // so its first call is no measure of the others

    // Waiting for the device is not work.
    [[nodiscard]] bool is_busy() const { return is_ranked && phase != Phase::wait; }
  };

  // What was added earlier supplies the first call.
  void add(Key key, Entry entry);
  void add(const Profile& profile);
  void add(const OpTable& other);

  // Takes each first call that may have warmed up out of its entry's count, total and self time.
  void skip_first_calls();

  [[nodiscard]] Nanos busy_time() const;
  [[nodiscard]] const std::map<Key, Entry>& entries() const { return entries_; }

 private:
  std::map<Key, Entry> entries_;
};

}  // namespace ada
