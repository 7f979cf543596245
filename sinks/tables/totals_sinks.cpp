#include "sinks/reporters.hpp"
#include "sinks/tables/ops_csv.hpp"
#include "sinks/tables/summary_csv.hpp"
#include "sinks/tables/table_csv.hpp"

namespace ada {
namespace {

// A CSV report that needs only the totals.
class TotalsSink : public Sink {
 public:
  using MakeTable = Table (*)(const Profile&);

  TotalsSink(ReportFiles& files, std::string_view kind, MakeTable make_table)
      : file_(files.open(files.name(kind, ".csv"))), make_table_(make_table) {}

  void finish(const Profile& profile, const Ranking& /*ranking*/) override {
    write_csv(make_table_(profile), [this](std::string_view text) { file_.write(text); }, exact_csv());
  }

 private:
  StagedFile& file_;
  MakeTable make_table_;
};

}  // namespace

std::unique_ptr<Sink> make_summary_sink(const ReportContext& context) {
  return std::make_unique<TotalsSink>(context.files, "summary", summary_table);
}

std::unique_ptr<Sink> make_ops_sink(const ReportContext& context) {
  return std::make_unique<TotalsSink>(context.files, "ops", ops_table);
}

}  // namespace ada
