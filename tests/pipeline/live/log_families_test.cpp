#include "pipeline/live/log_families.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("rotated names join their log's family") {
  for (const char* name : {"/w/a.log.1", "/w/a.log.12.gz", "/w/a.log.gz", "/w/a.log-20240131.zst",
                           "/w/a.log.2024-01-31_09", "/w/a.1.log", "/w/old/a.log.1", "/archive/a.log.1"}) {
    CAPTURE(name);
    LogFamilies families;
    CHECK(families.add(name));
    CHECK(families.add("/w/a.log"));
    CHECK_FALSE(families.add("/w/a.log"));
    const LogFamilies::Membership rotated = families.join(name);
    const LogFamilies::Membership original = families.join("/w/a.log");
    CHECK(rotated.family == original.family);
    CHECK(rotated.is_rotated);
    CHECK_FALSE(original.is_rotated);
  }
}

TEST_CASE("the logs of ranks are no family, and rotated files are one without their log") {
  const auto are_related = [](const char* one, const char* other) {
    LogFamilies families;
    families.add(one);
    families.add(other);
    return families.join(one).family == families.join(other).family;
  };
  CHECK_FALSE(are_related("/w/workerlog.0", "/w/workerlog.1"));
  CHECK_FALSE(are_related("/w/0/a.log", "/w/1/a.log"));
  CHECK_FALSE(are_related("/w/a.log", "/w/a_1.log"));
  CHECK(are_related("/w/workerlog.0", "/w/workerlog.0.1"));
  CHECK(are_related("/w/a.log.1", "/w/a.log.2.gz"));
}

}  // namespace ada::test
