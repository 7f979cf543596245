#include "core/io/appender.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("reserving and releasing leave a file its bytes, and no spare space") {
  const Scratch scratch;
  const Path path = scratch / "report";
  const File file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), path);
  std::string expected;
  {
    Appender appender(file, {.reservation = 2 * mebibyte, .cached = 0, .release = 64 << 10});
    for (int piece = 0; piece < 300; ++piece) {
      const std::string text(7001, static_cast<char>('a' + (piece % 26)));
      appender.write(text);
      expected += text;
    }
    appender.finish();
  }
  CHECK((read_file(path) == expected));
  struct stat status{};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  CHECK(status.st_blocks * 512 < std::ssize(expected) + (256 << 10));
}

}  // namespace ada::test
