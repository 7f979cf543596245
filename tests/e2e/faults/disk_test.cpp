#include "tests/e2e/faults/fault_site.hpp"

namespace ada::test {
namespace {

constexpr std::string_view spilling = "$ADA_PA a.log -o out --memory 16K --temp-dir temp";

// The mount is private to the script, so it goes away however the test ends.
std::string with_small_disk(const std::string& folder, const std::string& script) {
  return "mkdir -p " + folder +
         "; unshare --map-root-user --mount bash -c 'mount -t tmpfs -o size=128k small " + folder + " && { " +
         script + "; }'";
}

// Containers and hardened kernels often forbid it.
doctest::skip needs_private_mount() {
  static const bool is_allowed = run_shell(with_small_disk("disk", "true")).status == 0;
  return doctest::skip(!is_allowed);
}

const Strings& first_dump_only() {
  static const Strings names{"a_op_stat_0.csv", "a_summary_0.csv", "a_tracing_0.json"};
  return names;
}

}  // namespace

TEST_CASE_FIXTURE(FaultSite, "the limit on file size while writing") {
  check_refusal(shell("prlimit --fsize=100000 $ADA_PA a.log -o out"), "out/a_", "File too large");
  CHECK(list_files(*this / "out") == first_dump_only());
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a full disk while writing (needs to mount a tmpfs)" * needs_private_mount()) {
  check_refusal(shell(with_small_disk("disk", "$ADA_PA a.log -o disk; s=$?; cp -r disk out; exit $s")),
                "disk/a_", "No space left");
  CHECK(list_files(*this / "out") == first_dump_only());
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "the limit on file size while spilling") {
  check_refusal(shell("mkdir temp; prlimit --fsize=100000 " + std::string(spilling)), "temp",
                "File too large");
  CHECK(list_files(*this / "temp").empty());
  CHECK(list_files(*this / "out") == first_dump_only());
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a full disk while spilling (needs to mount a tmpfs)" * needs_private_mount()) {
  check_refusal(shell(with_small_disk("temp", std::string(spilling))), "temp", "No space left");
  CHECK(list_files(*this / "out") == first_dump_only());
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a run that fails keeps the reports of the run before") {
  CHECK(shell("$ADA_PA a.log -o out && prlimit --fsize=100000 $ADA_PA a.log -o out").status == 1);
  CHECK((read_files(*this / "out") == reports()));
}

TEST_CASE_FIXTURE(FaultSite, "an output folder that cannot be written") {
  SUBCASE("for want of permission") {
    check_refusal(shell("mkdir -m 555 out; " + without_privilege("$ADA_PA a.log -o out")), "out",
                  "Permission denied");
    CHECK(shell("chmod 755 out").status == 0);
  }
  SUBCASE("as it is a file") {
    check_refusal(shell("$ADA_PA a.log -o a.log/out"), "a.log/out", "Not a directory");
  }
  SUBCASE("as a folder has a report's name") {
    check_refusal(shell("mkdir -p out/a_summary_1.csv; $ADA_PA a.log -o out"), "a_summary_1.csv",
                  "will not overwrite");
    CHECK(shell("rmdir out/a_summary_1.csv").status == 0);
  }
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a temporary folder that cannot be written") {
  SUBCASE("for want of permission") {
    check_refusal(shell("mkdir -m 555 temp; " + without_privilege(spilling)), "temp", "Permission denied");
  }
  SUBCASE("as it is a file") {
    check_refusal(shell("touch temp; " + std::string(spilling)), "temp", "Not a directory");
  }
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "an input that may not be read") {
  check_refusal(shell("install -m 0 a.log b.log; " + without_privilege("$ADA_PA b.log -o out")), "b.log",
                "Permission denied");
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a loop of symbolic links") {
  REQUIRE(shell("ln -s loop loop").status == 0);
  for (const std::string arguments :
       {"loop -o out", "a.log -o loop", "a.log -o out --memory 16K --temp-dir loop"}) {
    CAPTURE(arguments);
    check_refusal(shell("$ADA_PA " + arguments), "loop", "symbolic links");
  }
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a link with a report's name is neither replaced nor written through") {
  check_refusal(shell("mkdir out; ln -s ../a.log out/a_tracing_0.json; $ADA_PA a.log -o out"),
                "a_tracing_0.json", "will not overwrite");
  CHECK(shell("test -L out/a_tracing_0.json && rm out/a_tracing_0.json").status == 0);
  check_recovery();
}

}  // namespace ada::test
