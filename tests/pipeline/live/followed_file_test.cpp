#include "pipeline/live/followed_file.hpp"

#include "tests/pipeline/sources/scripted_source.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a followed file tells growth from rewriting, under any name") {
  using News = FollowedFile::News;
  const Scratch folder;
  const std::string path = folder / "a.log";
  CHECK_FALSE(NamedFile::open(path));
  const std::string first(700, 'a');
  write_file(path, first);
  FollowedFile file(NamedFile::open(path).value(), path);
  CHECK(file.look() == News::grown);
  CHECK(available(file) == first);
  CHECK(file.look() == News::none);

  std::filesystem::rename(path, folder / "b.log");
  append_file(folder / "b.log", "more");
  CHECK(file.look() == News::grown);
  CHECK(available(file) == "more");

  write_file(folder / "b.log", "b" + first.substr(1) + "more and more");
  CHECK(file.look() == News::rewritten);
  file.rewind();
  CHECK(available(file).size() == 713);

  std::filesystem::remove(folder / "b.log");
  CHECK(file.look() == News::none);
  CHECK(file.is_deleted());
}

TEST_CASE("a file that is rewritten between the look and the read gives nothing") {
  const Scratch folder;
  const std::string path = write_file(folder / "a.log", "old");
  FollowedFile file(NamedFile::open(path).value(), path);
  file.look();
  CHECK(available(file) == "old");
  append_file(path, " text");
  file.look();
  write_file(path, "new content");
  CHECK(available(file).empty());
  CHECK(file.look() == FollowedFile::News::rewritten);
}

}  // namespace ada::test
