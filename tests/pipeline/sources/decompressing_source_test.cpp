#include "pipeline/sources/decompressing_source.hpp"

#include "tests/pipeline/sources/scripted_source.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("frames may be split anywhere, and have zeros between them") {
  for (const std::string tool : {"gzip", "zstd"}) {
    const std::string frame = run_command({tool, "-c"}, {.input = "text\n"}).out;
    for (std::size_t at = 1; at < frame.size(); ++at) {
      ScriptedSource file{frame.substr(0, at), "", frame.substr(at), std::string(9, '\0'), frame};
      DecompressingSource source(file);
      const std::string before = available(source);
      CHECK_FALSE(source.is_between_frames());
      CHECK(before + available(source) == "text\ntext\n");
      CHECK(source.is_between_frames());
    }
  }
}

TEST_CASE("short plain text does not wait for a fourth byte") {
  ScriptedSource pipe{"ok", ""};
  DecompressingSource source(pipe);
  CHECK(available(source) == "ok");
  CHECK_FALSE(source.is_compressed());
}

}  // namespace ada::test
