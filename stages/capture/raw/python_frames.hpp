#pragma once

#include "stages/capture/raw/delivery.hpp"

namespace ada::capture::raw {

// Replays the calls and returns of each thread into spans. The sorter is used up.
void deliver_python_frames(Sorted<PythonEvent> events, const Texts& texts, Delivery& delivery,
                           TimelineRecords& timeline);

}  // namespace ada::capture::raw
