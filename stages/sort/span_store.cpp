#include "stages/sort/span_store.hpp"

#include "core/model/error.hpp"

namespace ada {

void SpanStore::refuse_durations() {
  throw ContentError("over the limit of 292 years for the summed durations of a dump",
                     "Some times are probably corrupt. Look for the longest spans.");
}

}  // namespace ada
