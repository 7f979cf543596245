#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/graph/report_dump.hpp"
#include "sinks/batch/state.hpp"

// Whether the reports in a folder are what they seem.
namespace ada {

// Its size, and a hash of samples of its bytes, which tells a file that a power cut has left with zeros.
// Nothing if it cannot be read.
std::optional<batch::DumpFacts::Report> describe_report(const std::filesystem::path& folder,
                                                        const std::string& name);

// Finds the reports that an earlier run wrote for dumps that the input no longer has.
class StaleReports {
 public:
  // For each dump that this run reports.
  void note(const DumpReport& report);
  // A warning if there are any.
  [[nodiscard]] std::optional<std::string> warning(const Input& input,
                                                   const std::filesystem::path& folder) const;

 private:
  struct Last {
    std::int64_t number = -1;
    std::vector<std::string> files;
  };

  std::map<std::optional<int>, Last> by_rank_;
};

}  // namespace ada
