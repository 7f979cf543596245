#include "tests/support/support.hpp"

namespace ada::test {
namespace {

void check_manual(const char* script, const Strings& arguments) {
  Strings command{"python3", "-B", source_file("tests/docs") / script};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Result result = run_command(command);
  CHECK_MESSAGE(result.status == 0, (result.out + result.err));
}

}  // namespace

TEST_CASE("the commands of the README and the manual print what they show") {
  check_manual("examples.py", ada_pa());
}

TEST_CASE("every link in the manual leads somewhere, and every page is linked") {
  check_manual("pages.py", {"links"});
}

TEST_CASE("the guide stays short") { check_manual("pages.py", {"length"}); }

TEST_CASE("the Chinese README has the same commands and links") { check_manual("pages.py", {"translation"}); }

}  // namespace ada::test
