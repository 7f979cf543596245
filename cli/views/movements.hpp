#pragma once

#include <map>
#include <string>

#include "pipeline/graph/report_recording.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada::cli {

// Remembers each log's and rank's latest dump, to say what moved in the next.
class Movements {
 public:
  // Empty for a first dump, and for a cut one, with which no later dump is compared either.
  std::string text_for(const RecordingReport& report, std::size_t top);

 private:
  struct Latest {
    std::int64_t number;
    OpTable ops;
  };

  std::map<std::pair<std::string, std::optional<int>>, Latest> latest_;
  std::size_t entries_ = 0;
};

}  // namespace ada::cli
