#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "cli/command.hpp"
#include "cli/dump_view.hpp"
#include "cli/progress_bar.hpp"
#include "cli/shared_options.hpp"
#include "cli/terminal.hpp"
#include "pipeline/read_dumps.hpp"
#include "pipeline/thread_pool.hpp"

namespace ada::cli {
namespace {

constexpr const char* examples = R"(Examples:
  ada-pa sn0.log                          a ranking, and three reports beside it
  ada-pa sn0.log -o out --reporter=html   also a web page, all in out/
  ada-pa big.log.zst --from 2s --to 3s    one second of a compressed log
  python train.py | ada-pa -              each dump's reports as it ends
)";

class ConvertCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("INPUT", paths_, 1, 1, "A log or a capture folder; - is standard input");
    declare_output(arguments, "DIR", "Where reports go (default: beside the input)", output_);
    arguments.flag("--json", json_, "Print one JSON line a dump instead of text");
    arguments.flag("--strict", strict_, "Exit with 3 if the input has problems");
    arguments.flag("-q,--quiet", quiet_, "Print only warnings and errors");
    declare_top(arguments, options_.top);
    declare_reports(arguments, options_);
    declare_filters(arguments, options_);
    declare_budget(arguments, budget_);
    arguments.epilogue(examples);
  }

  Status run() override {
    const std::vector<Input> inputs = find_inputs(paths_.front());
    if (inputs.empty()) throw Error(fmt::format("no profile found in {}", paths_.front()));
    with_threads(budget_.threads, [&] {
      for (const Input& input : inputs) convert(input);
    });
    return strict_ && has_problems_ ? Status::check_failed : Status::ok;
  }

 private:
  void convert(const Input& input) {
    ProgressBar bar(display_name(input));
    const ReportRequest request{.input = input,
                                .options = options_,
                                .budget = budget_,
                                .folder = output_.value_or(input.default_output),
                                .on_progress = quiet_ ? ProgressHandler() : bar.handler()};
    read_dumps(input, options_, budget_,
               [&](Dump& dump, std::int64_t number) { show(report_dump(dump, number, request)); },
               {.on_progress = request.on_progress});
  }

  void show(const DumpReport& report) {
    has_problems_ = has_problems_ || !report.dump.problems.empty();
    warn_about(report);
    if (json_) {
      print(json_text(dump_json(report, options_.top)) + '\n');
    } else if (!quiet_) {
      print(fmt::format("{}{}", std::exchange(has_printed_, true) ? "\n" : "",
                        dump_text(report, options_.top)));
    }
  }

  std::vector<std::string> paths_;
  std::optional<std::filesystem::path> output_;
  ReportOptions options_;
  Budget budget_;
  bool json_ = false;
  bool strict_ = false;
  bool quiet_ = false;
  bool has_problems_ = false;
  bool has_printed_ = false;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace ada::cli
