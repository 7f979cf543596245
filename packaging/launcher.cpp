// bin/ada-pa of the portable archive. It starts the real program with the archive's own loader and
// libraries, so the host's C library may be of any age. It is linked statically.
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

int main(int count, char** words) {
  // Unlike /proc/self/exe, this path is known where /proc is not mounted.
  const auto* started_as = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(*-no-int-to-ptr)
  std::array<char, PATH_MAX> own_path{};
  std::string folder = ::realpath(started_as, own_path.data()) ? own_path.data() : started_as;
  folder = folder.substr(0, folder.rfind('/') + 1) + "../lib/ada-pa/";

  // The loader has the program's name, since that is the name that ps and top show.
  std::array<std::string, 7> start{folder + "ada-pa", "--inhibit-cache", "--library-path",  "$ORIGIN",
                                   "--argv0",         words[0],          folder + "program"};
  std::vector<char*> command;
  command.reserve(start.size() + static_cast<std::size_t>(count));
  for (std::string& word : start) command.push_back(word.data());
  command.insert(command.end(), words + 1, words + count + 1);

  // Training jobs often preload an allocator or OpenMP, built for the host's C library.
  ::unsetenv("LD_PRELOAD");
  ::execv(command[0], command.data());
  std::fprintf(stderr,  // NOLINT(modernize-use-std-print)
               "ada-pa: cannot start %s: %s\nKeep the archive's folders together, and link to bin/ada-pa "
               "rather than copy it.\n",
               command[0], std::strerror(errno));
  return 127;
}
