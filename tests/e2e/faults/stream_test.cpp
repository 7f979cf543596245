#include "tests/e2e/faults/fault_site.hpp"

namespace ada::test {
namespace {

// Converts a.log, compressed by `tool` and then harmed, under a name that has the same stem.
template <typename Harm>
void check_harmed(const std::string& tool, Harm harm) {
  const FaultSite site;
  std::string bytes = site.shell(tool + " < a.log").out;
  harm(bytes);
  write_file(site / "a.compressed", bytes);
  CAPTURE(tool);
  FaultSite::check_refusal(site.shell("$ADA_PA a.compressed -o out"), "a.compressed", tool);
  CHECK(read_file(site / "a.compressed") == bytes);
  site.check_recovery();
}

}  // namespace

TEST_CASE("a compressed stream that is cut") {
  for (const std::string tool : {"zstd", "gzip"}) {
    check_harmed(tool, [](std::string& bytes) { bytes.resize(6); });
    check_harmed(tool, [](std::string& bytes) { bytes.resize(bytes.size() / 2); });
    check_harmed(tool, [](std::string& bytes) { bytes.pop_back(); });
  }
}

TEST_CASE("a compressed stream that is corrupt") {
  for (const std::string tool : {"zstd", "gzip"}) {
    check_harmed(tool, [](std::string& bytes) { bytes.replace(bytes.size() / 2, 64, 64, '\xff'); });
    check_harmed(tool, [](std::string& bytes) { bytes.back() ^= 1; });
    check_harmed(tool, [](std::string& bytes) { bytes += "text after the stream"; });
  }
}

TEST_CASE("zeros after a compressed stream are padding") {
  for (const std::string tool : {"zstd", "gzip"}) {
    const FaultSite site;
    CHECK(site.shell("{ " + tool +
                     " < a.log; head -c 200000 /dev/zero; } > a.padded; $ADA_PA -q a.log -o plain && "
                     "$ADA_PA -q a.padded -o padded && diff -r -x '*.ada-pa-files' plain padded")
              .status == 0);
  }
}

TEST_CASE("zstd --long=31 is read if --memory allows, and names that flag if not") {
  const FaultSite site;
  REQUIRE(site.shell("cat a.log | zstd --long=31 > a.zst").status == 0);
  FaultSite::check_refusal(site.shell("$ADA_PA a.zst -o out"), "a.zst", "--memory 2G");
  CHECK(site.shell("$ADA_PA -q a.log -o plain && $ADA_PA -q a.zst -o long --memory 2G && diff -r -x "
                   "'*.ada-pa-files' plain long")
            .status == 0);
}

}  // namespace ada::test
