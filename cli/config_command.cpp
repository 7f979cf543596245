#include "cli/command.hpp"
#include "core/error.hpp"

namespace ada::cli {

std::unique_ptr<Command> make_config_command() { throw Error("config is not built yet"); }

}  // namespace ada::cli
