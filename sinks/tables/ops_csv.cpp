#include "sinks/tables/ops_csv.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text/text.hpp"
#include "sinks/reporters.hpp"
#include "sinks/tables/summary_csv.hpp"

namespace ada {
namespace {

class OpsSink : public Sink {
 public:
  explicit OpsSink(ReportFiles& files) : file_(files.open(files.name("ops", ".csv"))) {}

  void finish(const Profile& profile, const Ranking& /*ranking*/) override {
    const Catalog& catalog = *profile.catalog;
    std::string text(ops_csv_header);
    for (const std::size_t i : profile.by_self_time()) {
      const OpTotals& totals = profile.ops[i];
      text += ops_csv_row(catalog.ops[totals.owner], catalog.events()[totals.event],
                          catalog.traits(totals.event).phase, totals, profile.sketches[i]);
      if (text.size() > (64 << 10)) file_.write(std::exchange(text, {}));
    }
    file_.write(text);
  }

 private:
  StagedFile& file_;
};

}  // namespace

std::string ops_csv_row(std::string_view owner, std::string_view event, Phase phase, const Calls& calls,
                        const Sketch& durations) {
  const auto percentile = [&](int percent) {
    return micros_text(durations.percentile(percent, calls.min, calls.max));
  };
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n", csv_cell(owner), csv_cell(event),
                     name_of(phase), calls.count, micros_text(calls.total), micros_text(calls.self),
                     micros_text(calls.first_self), micros_text(calls.first),
                     calls.count > 1 ? average_text(calls.total - calls.first, calls.count - 1) : "",
                     micros_text(calls.min), percentile(50), percentile(90), percentile(99),
                     micros_text(calls.max));
}

std::unique_ptr<Sink> make_ops_sink(const ReportContext& context) {
  return std::make_unique<OpsSink>(context.files);
}

}  // namespace ada
