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
  ada-pa sn0.log                          a ranking, and three reports beside it
  ada-pa sn0.log -o out --reporter=html   also a web page, all in out/
  ada-pa big.log.zst --from 2s --to 3s    one second of a compressed log
  python train.py | ada-pa - --tee        each dump's reports as it ends
  ada-pa -f train.log --pid 4711          the same from a file, until 4711 ends
  ada-pa logs/ -o out --resume            every log in logs/ that is not done
  ada-pa logs/ -o out --shard auto        this Slurm task's share of them
)";

bool is_stream(const std::string& path) {
  std::error_code reported_on_reading;
  return path == "-" || std::filesystem::is_fifo(path, reported_on_reading);
}

class ConvertCommand : public Command, private ConvertSettings {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("INPUT", paths, 0, -1, "Logs, captures or folders; - is standard input");
    declare_output(arguments, "DIR", "Where reports go (default: beside the input)", output);
    arguments.flag("--json", json, "Print one JSON line a dump instead of text");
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
    if (follow && std::ranges::any_of(paths, is_stream)) throw UsageError("-f takes a pipe only by itself");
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
    arguments.section("A running job");
    arguments.flag("-f,--follow", follow, "Keep reading logs and folders, as tail -F does");
    arguments.option("--pid", "PID", "Stop when this process has ended", [this](const std::string& text) {
      pid = static_cast<int>(count_from(text, 1, std::numeric_limits<int>::max()));
    });
    arguments.flag("--tee", tee, "Pass the job's own text on to standard output");
  }

  void declare_batch(Arguments& arguments) {
    arguments.section("Many logs");
    arguments.option("--files-from", "LIST", "Also the inputs in this file, one a line",
                     [this](const std::string& text) {
                       if (list) throw UsageError("it takes one list");
                       list = text;
                     });
    arguments.flag("--resume", resume, "Skip inputs whose reports are up to date");
    arguments.option("--shard", "I/N|auto", "Only share I of N, from 0; auto asks Slurm or MPI",
                     [this](const std::string& text) { shard = shard_from(text, std::getenv); });
  }

  void check_combination() const {
    if (paths.empty() && !list) throw UsageError("INPUT is required", "See ada-pa --help.");
    if (follow && (resume || shard))
      throw UsageError("--resume and --shard are for finished logs, not for -f");
    if (resume && !output)
      throw UsageError("--resume needs -o, as a batch keeps its state in the output folder");
    if (list == "-" && std::ranges::find(paths, "-") != paths.end())
      throw UsageError("standard input cannot be both the list and a log");
  }

  std::optional<Error> temp_dir_failure_;
};

}  // namespace

std::unique_ptr<Command> make_convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace ada::cli
