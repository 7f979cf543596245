#include "pipeline/live/non_logs.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("whatever may be a log can be followed") {
  const Scratch folder;
  CHECK_FALSE(refusal_of_file(write_file(folder / "empty.log", "")));
  CHECK_FALSE(refusal_of_file(write_file(folder / "job.out", "{\"loss\": 0.5}\n")));
  CHECK_FALSE(refusal_of_file(write_file(folder / "odd.json", GeLog().dump())));
  CHECK_FALSE(refusal_of_file(write_file(folder / "hole.log", std::string(100, '\0') + "text\n")));
  CHECK(contains(refusal_of_file(write_file(folder / "wide.log", "\xFF\xFEt")).value().what(), "UTF-16"));
  CHECK(contains(refusal_of_file(write_file(folder / "A.CSV", "a,b\n")).value().what(), "a .csv file"));
}

}  // namespace ada::test
