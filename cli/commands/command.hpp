#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands/arguments.hpp"

namespace ada::cli {

enum class Status : std::uint8_t {
  ok = 0,
  failed = 1,  // an input could not be read or held no dump, or a report could not be written
  wrong_arguments = 2,
  check_failed = 3  // --strict or --fail-above
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  // May throw an Error or a UsageError.
  virtual Status run() = 0;
};

std::unique_ptr<Command> make_convert_command();
std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_timeline_command();
std::unique_ptr<Command> make_steps_command();
std::unique_ptr<Command> make_config_command();

// Sets up the process, runs the command that the arguments name, and turns errors into messages.
Status run_program(std::vector<std::string> arguments);

}  // namespace ada::cli
