#include "pipeline/sources/stream_source.hpp"

#include "tests/pipeline/sources/scripted_source.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a look ahead takes no more than has come, and loses nothing") {
  ScriptedSource pipe{"", "[", "", "{", "rest"};
  StreamSource stream(pipe, {});
  CHECK(stream.look_further());
  CHECK(stream.ahead() == "[");
  CHECK(stream.look_further());
  CHECK(stream.ahead() == "[{");
  CHECK(available(stream) == "[{rest");
  CHECK_FALSE(stream.look_further());
}

TEST_CASE("a stopped stream ends at its first pause") {
  ScriptedSource pipe{"written", "", "later"};
  StreamSource stream(pipe, [] { return true; });
  CHECK(available(stream) == "written");
  CHECK_FALSE(stream.look_further());
}

}  // namespace ada::test
