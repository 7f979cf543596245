#pragma once

namespace ada {

// What costs time or memory, and is read only if a report shows it.
struct ReadDetails {
  bool names = true;
  bool shapes = true;      // and pipes
  bool arguments = false;  // such as stacks, and the pipe that limits each kernel
  bool links_and_counters = false;
};

}  // namespace ada
