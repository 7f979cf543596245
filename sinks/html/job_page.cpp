#include "sinks/html/job_page.hpp"

#include <cstddef>
#include <ranges>
#include <utility>

#include "sinks/html/html_names.hpp"
#include "sinks/html/html_notes.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {

std::string page_of_jobs(std::span<const JobOnPage> jobs) {
  constexpr std::size_t details_room = 4'000'000;
  Json latest_first = Json::array();
  for (std::size_t used = 0; const JobOnPage& job : jobs | std::views::reverse) {
    Json details;
    if (used <= details_room) {
      details = job.data;
      details.erase("jobs");
      details["tables"] = page_json(job.tables);
      used += embedded(details).size();
    }
    const bool fits = used <= details_room || latest_first.empty();
    latest_first.push_back({{"name", abridged(job.name)},
                            {"ranks", job.data.at("ranks")},
                            {"verdict", abridged(job.data.at("verdict").at("text").get<std::string>(), 1500)},
                            {"details", fits ? std::move(details) : Json()}});
  }
  return html_page("Job report", latest_first, {"charts/", "job/", "jobs.js"});
}

}  // namespace ada
