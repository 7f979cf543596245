#include "pipeline/discovery/folder_walk.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE(
    "a walk sees each file once and under its own name, and goes neither upwards nor into what is hidden") {
  const Scratch top;
  for (const char* file : {"root/z/1", "root/.hidden/2", "root/pruned/3", "outside/4", "5"})
    write_file(top / file, "");
  std::filesystem::create_directory_symlink("z", top / "root/a");
  std::filesystem::create_directory_symlink("../outside", top / "root/b");
  std::filesystem::create_directory_symlink("../..", top / "root/z/up");
  Strings seen;
  walk_folders(top / "root", [&](FolderListing& folder) {
    std::erase(folder.subfolders, top / "root/pruned");
    for (const Path& file : folder.files) seen.push_back(file.lexically_relative(top / "root"));
  });
  CHECK(seen == Strings{"z/1", "b/4"});
}

}  // namespace ada::test
