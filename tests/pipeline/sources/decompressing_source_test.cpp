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

TEST_CASE("a gzip header with every optional field may be split anywhere") {
  std::string member = run_command({"gzip", "-cn"}, {.input = "text\n"}).out;
  member[3] = 0x1C;  // an extra field, a name and a comment
  member.insert(10, std::string("\3\0abcname.log\0comment\0", 22));
  for (std::size_t at = 1; at < member.size(); ++at) {
    ScriptedSource file{member.substr(0, at), member.substr(at) + member.substr(0, at), member.substr(at)};
    DecompressingSource source(file);
    CHECK(available(source) == "text\ntext\n");

    ScriptedSource cut{member + member.substr(0, at)};
    DecompressingSource cut_source(cut);
    CHECK_THROWS_WITH(available(cut_source), "the gzip stream is cut short");
  }
}

TEST_CASE("short plain text does not wait for a fourth byte") {
  ScriptedSource pipe{"ok", ""};
  DecompressingSource source(pipe);
  CHECK(available(source) == "ok");
  CHECK_FALSE(source.is_compressed());
}

}  // namespace ada::test
