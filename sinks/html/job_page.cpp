#include "sinks/html/job_page.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "sinks/html/html_notes.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {

void JobsPage::add(Json job) {
  constexpr std::size_t most_jobs = 32;
  const Json& verdict = job.at("verdict");
  const double cost = verdict.at("culprit").is_null() ? 0 : verdict.at("cost_us").get<double>();
  const std::size_t number = items_.empty() ? 1 : items_.front().number + 1;
  std::ranges::sort(items_, std::greater<>(),
                    [](const Item& item) { return std::pair(item.cost, item.number); });
  if (items_.size() == most_jobs) items_.pop_back();
  items_.insert(items_.begin(), {std::move(job), number, cost});
}

std::string JobsPage::html(const std::string& folder) const {
  constexpr std::size_t details_room = 4'000'000;
  Json jobs = Json::array();
  for (std::size_t used = 0; const auto& [job, number, cost] : items_) {
    used += embedded(job).size();
    const bool fits = used <= details_room || jobs.empty();
    jobs.push_back({{"number", number},
                    {"name", abridged(job.at("name").get<std::string>())},
                    {"ranks", job.at("ranks")},
                    {"verdict", abridged(job.at("verdict").at("text").get<std::string>(), 1500)},
                    {"details", fits ? job : Json()}});
  }
  return html_page(folder.empty() ? "Job report" : "Job: " + abridged(folder), jobs,
                   {"charts/axes.js", "charts/bar_list.js", "charts/charts.css", "job/", "jobs.js"});
}

}  // namespace ada
