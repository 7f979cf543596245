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
      return "Move what has that name out of the way, or choose another path.";
    case EACCES:
    case EPERM:
    case EROFS:
      return "Check the permissions. -o moves the reports, and --temp-dir the temporary files.";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "Free some space. -o moves the reports, --temp-dir the temporary files, and --compress "
             "makes reports smaller.";
    case EMFILE:
    case ENFILE:
      return "Raise the limit on open files (ulimit -n), or lower -j.";
    case ELOOP:
      return "Repair the symbolic links, which lead in a circle.";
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
