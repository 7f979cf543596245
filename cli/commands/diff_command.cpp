#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/commands/command.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "cli/views/dump_view.hpp"
#include "core/model/error.hpp"
#include "grammars/common/quantities.hpp"
#include "pipeline/graph/load_ops.hpp"
#include "pipeline/graph/thread_pool.hpp"

namespace ada::cli {
namespace {

constexpr const char* diff_examples = R"(Examples:
  ada-pa diff before.log after.log --skip-first
  ada-pa diff main_ops_0.csv branch.log --fail-above 5     a gate for CI
)";

double percent_from(const std::string& text) {
  if (const std::optional<double> share = parse_percent(text)) return *share;
  throw UsageError(fmt::format("\"{}\" is not a percentage", text), "Give a number such as 5 or 2.5.");
}

class DiffCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("BEFORE", before_, 1, 1, "A log, a capture or an ops report");
    arguments.positional("AFTER", after_, 1, 1, "The same of the other run");
    arguments.flag("--skip-first", skips_first_, "Leave out first calls, which warm up");
    arguments.option("--fail-above", "PERCENT", "Exit with 3 if busy time grew by more",
                     [this](const std::string& text) { allowed_growth_ = percent_from(text); });
    arguments.flag("--json", json_, "Print all changes as JSON");
    declare_top(arguments, options_.top);
    declare_filters(arguments, options_);
    declare_budget(arguments, budget_);
    arguments.epilogue(diff_examples);
  }

  Status run() override {
    if (before_.front() == "-" && after_.front() == "-")
      throw UsageError("only one side can be standard input");
    Comparison comparison;
    with_threads(budget_.threads, [&] {
      const OpTable before = load(before_.front());
      comparison = compare(before, load(after_.front()));
    });
    print(json_ ? json_text(json_of(comparison)) + '\n' : comparison_text(comparison, options_.top));

    const std::optional<double> growth = comparison.growth();
    if (!allowed_growth_ || (growth && growth <= allowed_growth_)) return Status::ok;
    print_note(fmt::format("busy time grew by more than the {:g}% that --fail-above allows",
                           *allowed_growth_ * 100));
    return Status::check_failed;
  }

 private:
  [[nodiscard]] OpTable load(const std::string& path) const {
    ProgressBar bar(path);
    return load_ops(path, {options_, budget_, skips_first_, warn_of_problems, bar.handler()});
  }

  std::vector<std::string> before_;
  std::vector<std::string> after_;
  ReportOptions options_;
  Budget budget_;
  bool skips_first_ = false;
  bool json_ = false;
  std::optional<double> allowed_growth_;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace ada::cli
