#pragma once

namespace ada {

// What costs time or memory, and is read only if a report shows it.
struct ReadDetails {
  bool names = true;
  bool shapes = true;      // and pipes
  bool arguments = false;  // such as stacks, and the pipe that limits each kernel
  bool links_and_counters = false;
  bool task_labels = false;   // each task's layer, and what launched it
  bool vendor_table = false;  // all columns of the vendor's own table of kernels
};

}  // namespace ada
