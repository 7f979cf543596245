#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/settings/profiler_view.hpp"
#include "grammars/common/json_document.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "sinks/tables/json_views.hpp"

namespace ada::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* config_examples = R"(Examples:
  ada-pa config profiler_config.json --strict   Check settings before a run
  ada-pa config run_ascend_pt                   Show what a run recorded
  ada-pa config --list                          List the allowed values
)";

// For a folder, the settings that it holds.
fs::path settings_file(const fs::path& path) {
  std::error_code reported_on_reading;
  if (!fs::is_directory(path, reported_on_reading)) return path;
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, reported_on_reading)) {
    const std::string name = entry.path().filename();
    if (name == "profiler_config.json" || (name.starts_with("profiler_info") && name.ends_with(".json")))
      found.push_back(entry.path());
  }
  if (found.size() == 1) return found.front();
  throw Error(fmt::format("{} has {} profiler_config.json or profiler_info*.json", path.string(),
                          found.empty() ? "no" : "more than one"),
              "Give the path of the settings file.");
}

class ConfigCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("FILE", paths_, 0, 1, "A JSON file or a capture (- for standard input)");
    arguments.flag("--json", json_, "Print one JSON line instead of text");
    arguments.flag("--strict", strict_, "Exit with 3 if the profiler would reset a value");
    arguments.flag("--list", list_, "Show every option with its allowed values");
    arguments.epilogue(config_examples);
  }

  Status run() override {
    if (list_ != paths_.empty())
      throw UsageError("give either a FILE or --list", "See ada-pa config --help.");
    if (list_) {
      print(json_ ? json_text(options_json()) + '\n' : options_text());
      return Status::ok;
    }
    const bool is_piped = paths_.front() == "-";
    const fs::path file = is_piped ? "/dev/stdin" : settings_file(paths_.front());
    const std::string name = is_piped ? "standard input" : file.string();
    try {
      const Json document = parse_json(read_whole_file(file, largest_json));
      return show(name, profiler::resolve(document, file.filename().string()));
    } catch (const ContentError& error) {
      throw located(error, name);
    }
  }

 private:
  [[nodiscard]] Status show(const std::string& name, const profiler::Settings& settings) const {
    print(json_ ? json_text(settings_json(settings)) + '\n' : settings_text(name, settings));
    for (const std::string& warning : settings.warnings) print_warning(fmt::format("{}: {}", name, warning));
    const bool resets_given =
        std::ranges::any_of(settings.changes, [](const auto& change) { return change.given.has_value(); });
    return strict_ && resets_given ? Status::check_failed : Status::ok;
  }

  std::vector<std::string> paths_;
  bool json_ = false;
  bool strict_ = false;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> make_config_command() { return std::make_unique<ConfigCommand>(); }

}  // namespace ada::cli
