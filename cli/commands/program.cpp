#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "cli/commands/command.hpp"
#include "cli/terminal/signals.hpp"
#include "cli/terminal/terminal.hpp"
#include "core/model/error.hpp"

namespace ada::cli {
namespace {

struct CommandEntry {
  std::string_view name;
  std::string_view about;
  std::unique_ptr<Command> (*make)();
};

constexpr std::string_view main_about = R"(Shows where the time in an Ascend profile went, and what to change.

  ada-pa rank0_ascend_pt/   Analyse a capture from torch_npu or msprof
  ada-pa train.log          Analyse a GE log (GE_PROFILING_TO_STD_OUT=1))";

constexpr CommandEntry main_command{"", main_about, make_convert_command};

constexpr auto commands = std::to_array<CommandEntry>({
    {"diff", "Compares two runs, and shows what got slower or faster.", make_diff_command},
    {"merge", "Combines the ranks of a job, and finds the slow one.", make_merge_command},
    {"timeline", "Writes several ranks or logs to one Perfetto trace.", make_timeline_command},
    {"steps", "Shows how the time of each training step is split.", make_steps_command},
    {"config", "Shows which torch_npu profiler options will take effect.", make_config_command},
});

std::string command_list() {
  std::string text = "Commands (each has its own --help):\n";
  for (const CommandEntry& entry : commands) text += fmt::format("  {:<10}{}\n", entry.name, entry.about);
  return text;
}

void set_up_process() {
  // A closed standard stream would otherwise lend its number to a report, which would then get our messages.
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // Both become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // With an arena for each thread, or a threshold that adapts, freed memory would stay resident.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 4 << 20);
  handle_signals();
}

Status run_command(std::vector<std::string> words) {
  const auto* named =
      words.empty() ? commands.end() : std::ranges::find(commands, words.front(), &CommandEntry::name);
  const bool is_main = named == commands.end();
  const CommandEntry& entry = is_main ? main_command : *named;
  if (!is_main) words.erase(words.begin());

  const std::unique_ptr<Command> command = entry.make();
  Arguments arguments(is_main ? "ada-pa" : fmt::format("ada-pa {}", entry.name), entry.about);
  if (is_main) arguments.epilogue(command_list());
  command->declare(arguments);
  return arguments.parse(std::move(words)) ? command->run() : Status::ok;
}

}  // namespace

Status run_program(std::vector<std::string> arguments) {
  try {
    set_up_process();
    return run_command(std::move(arguments));
  } catch (const UsageError& error) {
    print_error(error);
    return Status::wrong_arguments;
  } catch (const std::exception& error) {
    print_error(error);
    return Status::failed;
  }
}

}  // namespace ada::cli
