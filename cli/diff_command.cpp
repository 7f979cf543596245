#include "cli/command.hpp"
#include "core/error.hpp"

namespace ada::cli {

std::unique_ptr<Command> make_diff_command() { throw Error("diff is not built yet"); }

}  // namespace ada::cli
