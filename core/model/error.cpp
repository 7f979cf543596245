#include "core/model/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace ada {
namespace {

std::string advice_for(int error_number) {
  switch (error_number) {
    case ENOENT:
    case ENOTDIR:
      return "Check the path.";
    case EEXIST:
    case EISDIR:
      return "Move the file or folder that has this name, or choose another path.";
    case EACCES:
    case EPERM:
    case EROFS:
      return "Check the permissions. Use -o to put reports elsewhere, and --temp-dir for temporary files.";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "Free some space. Use -o to put reports elsewhere, and --temp-dir for temporary files. "
             "--compress makes reports smaller.";
    case EMFILE:
    case ENFILE:
      return "Raise the limit on open files (ulimit -n), or lower -j.";
    case ELOOP:
      return "The symbolic links form a loop. Repair them.";
    case ENAMETOOLONG:
      return "Use a shorter name.";
    default:
      return "Check the file and its disk, then run again.";
  }
}

}  // namespace

Error file_error(std::string_view action, const std::filesystem::path& path, int error_number) {
  return Error(
      fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error_number)),
      advice_for(error_number));
}

}  // namespace ada
