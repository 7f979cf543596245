#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "sinks/html/job_page.hpp"
#include "sinks/output/receipt.hpp"
#include "sinks/tables/json_views.hpp"
#include "stages/job/job.hpp"

// The reports of a merge. The job has a rank.
namespace ada {

// It also names the receipt of all these reports.
inline constexpr const char* job_page_name = "job_report.html";

// Writes job_*.csv for the last job of a batch, job<N>_*.csv for the others, and one page.
class JobReports {
 public:
  explicit JobReports(std::filesystem::path folder) : receipt_(std::move(folder), job_page_name) {}

  void add(const Job& job, bool is_last);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  std::vector<std::string> take_warnings() { return receipt_.take_warnings(); }

 private:
  Receipt receipt_;
  std::size_t jobs_ = 0;
  std::vector<std::string> names_;
  JobsPage page_;
};

// For --json and the page, with the `top` largest differences of the straggler.
Json job_json(const Job& job, std::size_t top);
// Its item in the list `jobs`.
Json job_outline_json(const Job& job, std::size_t top);

// For JobsPage.
Json job_page_json(const Job& job);

// Its keys and entries, the largest self time first.
using JobOp = std::pair<const OpTable::Key, OpTable::Entry>;
std::vector<const JobOp*> by_self_time(const OpTable& ops);

}  // namespace ada
