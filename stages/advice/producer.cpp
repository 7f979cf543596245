#include "stages/advice/producer.hpp"

#include "stages/advice/evidence.hpp"

namespace ada {

Cures pytorch_cures(const DeviceEvidence& evidence) {
  const bool uses_graphs = evidence.timeline != nullptr && evidence.timeline->tasks.replayed > 0;
  return {.reading_back = "read values back less often",
          .blocking_copy = "copy less often, or with non_blocking=True",
          .bare_sync = "the program asks for it itself, so drop it unless the host needs a result there",
          .data_loader = "raise num_workers",
          .python_tracing = "profile once without with_stack and with_modules to see how much is real",
          .short_kernels = uses_graphs ? "fuse them, or take them into the graph"
                                       : "fuse them, raise the batch size, or use graph mode"};
}

}  // namespace ada
