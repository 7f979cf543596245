#include "cli/command.hpp"
#include "core/error.hpp"

namespace ada::cli {

std::unique_ptr<Command> make_steps_command() { throw Error("steps is not built yet"); }

}  // namespace ada::cli
