#include "core/io/staged_file.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a staged file replaces the old one only on commit") {
  const Scratch folder;
  const Path path = write_file(folder / "a.csv", "old");
  StagedFile(path).write("abandoned");
  CHECK(read_files(folder.path()) == std::map<std::string, std::string>{{"a.csv", "old"}});
  write_whole_file(path, "new");
  CHECK(read_files(folder.path()) == std::map<std::string, std::string>{{"a.csv", "new"}});
}

TEST_CASE("a dead run's draft is taken over, and a live one's is not") {
  const Scratch folder;
  write_file(folder / ".a.csv.0.partial", "left by a killed run");
  StagedFile first(folder / "a.csv");
  first.write("first");
  write_whole_file(folder / "a.csv", "second");
  first.commit();
  CHECK(read_files(folder.path()) == std::map<std::string, std::string>{{"a.csv", "first"}});
}

TEST_CASE("a link that has a draft's name is not written through") {
  const Scratch folder;
  const Path other = write_file(folder / "other", "precious");
  std::filesystem::create_symlink(other, folder / ".a.csv.0.partial");
  std::filesystem::create_hard_link(other, folder / ".a.csv.1.partial");
  write_whole_file(folder / "a.csv", "report");
  CHECK(read_file(other) == "precious");
  CHECK(read_file(folder / "a.csv") == "report");
}

}  // namespace ada::test
