#include <algorithm>
#include <cstdlib>
#include <limits>

#include "cli/commands/convert_settings.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/terminal.hpp"
#include "pipeline/batch/workers.hpp"
#include "pipeline/discovery/plan.hpp"
#include "pipeline/graph/thread_pool.hpp"

namespace ada::cli {
namespace {

constexpr const char* convert_examples = R"(Examples:
  ada-pa CAPTURE -o out --reporter=html   Also write a web page, into out/
  ada-pa CAPTURE --step 5                 Analyse one step
  ada-pa job/                             Find the slow rank of a job
  ada-pa big.log.zst --from 2s --to 3s    Analyse one second of a log
  python train.py | ada-pa - --tee        Report each dump while the job runs
  ada-pa -f train.log --pid 4711          Follow a log until that process ends
  ada-pa logs/ -o out --resume            Continue an interrupted batch
  ada-pa logs/ -o out --shard auto        Convert this Slurm task's share
)";

bool is_stream(const std::string& path) {
  std::error_code reported_on_reading;
  return path == "-" || std::filesystem::is_fifo(path, reported_on_reading);
}

class ConvertCommand : public Command, private ConvertSettings {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("INPUT", paths, 0, -1, "Captures, logs or folders (- for standard input)");
    declare_output(arguments, "DIR", "Folder for reports (default: beside the input)", output);
    arguments.flag("--json", json, "Print one JSON line per capture or dump");
    arguments.flag("--strict", strict, "Exit with 3 if the input has problems");
    arguments.flag("-q,--quiet", quiet, "Print only warnings and errors");
    declare_top(arguments, options.top);
    declare_reports(arguments, options);
    declare_filters(arguments, options);
    declare_live(arguments);
    declare_batch(arguments);
    declare_budget(arguments, budget, [this](const Error& error) { temp_dir_failure_ = error; });
    arguments.check([this, &arguments] {
      batch_memory = arguments.is_given("--memory") ? budget.memory : default_batch_memory();
    });
    arguments.epilogue(convert_examples);
  }

  Status run() override {
    check_combination();
    if (list) std::ranges::move(read_path_list(*list), std::back_inserter(paths));
    const bool is_pipe = paths.size() == 1 && is_stream(paths.front()) && !list && !resume && !shard;
    if (is_pipe) follow = false;  // it is live anyway
    if (follow && std::ranges::any_of(paths, is_stream))
      throw UsageError("-f cannot read a pipe together with other inputs");
    if (pid && !follow && !is_pipe) throw UsageError("--pid needs -f or a pipe");
    if (temp_dir_failure_) {
      // Ending now would kill a job that writes to our pipe, or lose its text.
      if (!tee && std::ranges::none_of(paths, is_stream)) throw Error(*temp_dir_failure_);
      print_error(*temp_dir_failure_);
    }

    Status status = Status::ok;
    with_threads(budget.threads,
                 [&] { status = follow || is_pipe ? convert_live(*this) : convert_finished(*this); });
    return temp_dir_failure_ ? Status::failed : status;
  }

 private:
  void declare_live(Arguments& arguments) {
    arguments.section("Following a running job");
    arguments.flag("-f,--follow", follow, "Keep reading as logs grow, like tail -F");
    arguments.option("--pid", "PID", "Stop when this process ends", [this](const std::string& text) {
      pid = static_cast<int>(count_from(text, 1, std::numeric_limits<int>::max()));
    });
    arguments.flag("--tee", tee, "Copy the job's own text to standard output");
  }

  void declare_batch(Arguments& arguments) {
    arguments.section("Many inputs");
    arguments.option("--files-from", "LIST", "Read input paths from this file, one per line",
                     [this](const std::string& text) {
                       if (list) throw UsageError("it can be given only once");
                       list = text;
                     });
    arguments.flag("--resume", resume, "Skip inputs whose reports are up to date");
    arguments.option("--shard", "I/N|auto", "Convert share I of N (auto: ask Slurm or MPI)",
                     [this](const std::string& text) { shard = shard_from(text, std::getenv); });
  }

  void check_combination() const {
    if (paths.empty() && !list) throw UsageError("INPUT is required", "See ada-pa --help.");
    if (follow && (resume || shard)) throw UsageError("--resume and --shard cannot be used with -f");
    if (resume && !output)
      throw UsageError("--resume needs -o", "A batch keeps its state in the output folder.");
    if (list == "-" && std::ranges::find(paths, "-") != paths.end())
      throw UsageError("standard input cannot be both the list of inputs and an input");
  }

  std::optional<Error> temp_dir_failure_;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace ada::cli
