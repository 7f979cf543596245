#include "sinks/steps/step_sink.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "stages/steps/details.hpp"

namespace ada {
namespace {

class StepSink : public Sink {
 public:
  StepSink(const ReportContext& context, const step::Details& details) : table_(*details.table) {
    const std::string name = fmt::format("step_trace_raw_{}_detail_time.csv", details.origin.device);
    if (details.origin.is_raw) {
      file_ = &context.files.open_vendor_named(name);
      if (!context.filter.keeps_all())
        context.warnings.push_back(fmt::format("filters do not apply to {}, which holds every step", name));
    } else if (context.options.step_layout != 'a' ||
               std::ranges::count(context.options.reporters, "step-trace") > 0) {
      context.warnings.emplace_back("no step table is written, as that needs the raw training_trace files");
    }
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    if (file_ == nullptr) return;
    std::vector<std::string> header;
    std::ranges::transform(table_.columns().names, std::back_inserter(header), csv_cell);
    file_->write(fmt::format("{}\r\n", fmt::join(header, ",")));
    for (std::int64_t number = 1; number <= table_.size(); ++number)
      file_->write(fmt::format("{}\r\n", fmt::join(table_.row(number), ",")));
    const step::Cells average = table_.row(0);
    file_->write(fmt::format("{},{}\r\n", table_.size() == 1 ? '0' : '-',
                             fmt::join(std::span(average).subspan(1), ",")));
  }

 private:
  const step::StepTable& table_;
  StagedFile* file_ = nullptr;
};

}  // namespace

std::unique_ptr<Sink> make_step_sink(const ReportContext& context) {
  return std::make_unique<StepSink>(context, context.recording.result<step::Details>());
}

}  // namespace ada
