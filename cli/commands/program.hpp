#pragma once

#include <string>
#include <vector>

#include "cli/commands/command.hpp"

namespace ada::cli {

// Sets up the process, runs the command that the arguments name, and turns errors into messages.
Status run_program(std::vector<std::string> arguments);

}  // namespace ada::cli
