#include "stages/ge/analysis.hpp"

#include <fmt/core.h>

#include "core/text/text.hpp"
#include "stages/ge/executions.hpp"

namespace ada::ge {
namespace {

class LogAnalysis : public Analysis {
 public:
  [[nodiscard]] std::unique_ptr<Attributor> make_attributor(const Attributor::Setup& setup) const override {
    return std::make_unique<SelfTimeSweep<ExecutionRule>>(setup);
  }

  void finish(Recording& /*dump*/, Profile& profile) override {
    const std::optional<NameId> execute = profile.catalog->events().find("[Execute]");
    Nanos total = 0;
    Nanos self = 0;
    for (const OpTotals& totals : profile.ops) {
      if (totals.event != execute) continue;
      total += totals.total;
      self += totals.self;
    }
    const double share = fraction(self, total);
    profile.causes.push_back({"unaccounted",
                              fmt::format("{} of execution time ({}) is in no child span",
                                          percent_text(share), duration_text(self)),
                              share});
  }
};

}  // namespace

// It has no state, so all dumps share one.
std::shared_ptr<Analysis> make_analysis() {
  static const auto analysis = std::make_shared<LogAnalysis>();
  return analysis;
}

}  // namespace ada::ge
