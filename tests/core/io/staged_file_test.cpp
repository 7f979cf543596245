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

TEST_CASE("a durable commit leaves the file and nothing else") {
  const Scratch folder;
  StagedFile file(folder / "state");
  file.write("whole");
  file.commit_durably();
  sync_file_system(folder.path());
  CHECK(read_files(folder.path()) == std::map<std::string, std::string>{{"state", "whole"}});
  CHECK_THROWS_WITH(sync_file_system(folder / "gone"), doctest::Contains("gone"));
}

TEST_CASE("the search for a draft's name ends") {
  const Scratch folder;
  for (int i = 0; i < 1000; ++i) make_folder(folder / (".a.csv." + std::to_string(i) + ".partial"));
  CHECK_THROWS_WITH(write_whole_file(folder / "a.csv", ""), doctest::Contains("all 1000 names"));
}

}  // namespace ada::test
