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

}  // namespace ada::test
