#include "cli/command.hpp"
#include "core/error.hpp"

namespace ada::cli {

std::unique_ptr<Command> make_merge_command() { throw Error("merge is not built yet"); }

}  // namespace ada::cli
