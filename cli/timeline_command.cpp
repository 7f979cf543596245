#include "cli/command.hpp"
#include "core/error.hpp"

namespace ada::cli {

std::unique_ptr<Command> make_timeline_command() { throw Error("timeline is not built yet"); }

}  // namespace ada::cli
