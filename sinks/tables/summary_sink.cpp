#include <algorithm>

#include "sinks/reporters.hpp"
#include "sinks/tables/summary_csv.hpp"

namespace ada {
namespace {

// The ranked events, in order of first span.
std::vector<EventTotal> event_totals(const Profile& profile) {
  const Catalog& catalog = *profile.catalog;
  std::vector<OpTotals> sums(catalog.events().size());
  for (const OpTotals& totals : profile.ops) {
    OpTotals& sum = sums[totals.event];
    sum.event = totals.event;
    sum.count += totals.count;
    sum.total += totals.total;
    sum.first_index = std::min(sum.first_index, totals.first_index);
  }
  std::ranges::sort(sums, {}, &OpTotals::first_index);
  std::vector<EventTotal> events;
  for (const OpTotals& sum : sums) {
    if (sum.count > 0 && is_ranked(catalog, sum.event)) {
      events.push_back({std::string(catalog.events()[sum.event]), sum.count, sum.total});
    }
  }
  return events;
}

class SummarySink : public Sink {
 public:
  explicit SummarySink(ReportFiles& files) : file_(files.open(files.name("summary", ".csv"))) {}

  void finish(const Profile& profile, const Ranking& /*ranking*/) override {
    file_.write(summary_csv(event_totals(profile), profile.catalog->whole_events));
  }

 private:
  StagedFile& file_;
};

}  // namespace

std::unique_ptr<Sink> make_summary_sink(const ReportContext& context) {
  return std::make_unique<SummarySink>(context.files);
}

}  // namespace ada
