#include <algorithm>
#include <csignal>

#include "tests/e2e/faults/fault_site.hpp"

namespace ada::test {

TEST_CASE("SIGKILL at any moment") {
  constexpr int moments = 16;
  const auto start = [](const FaultSite& site) {
    std::filesystem::create_directory(site / "temp");
    return Process(
        ada_pa({site / "a.log", "-o", site / "out", "--memory", "256K", "--temp-dir", site / "temp"}));
  };
  const FaultSite timed;
  const auto began = std::chrono::steady_clock::now();
  REQUIRE(start(timed).wait().status == 0);
  const auto whole_run = std::chrono::steady_clock::now() - began;

  int killed = 0;
  for (int moment = 0; moment < moments; ++moment) {
    const FaultSite site;
    Process process = start(site);
    std::this_thread::sleep_for(whole_run * moment / moments);
    process.signal(SIGKILL);
    killed += static_cast<int>(process.wait().status == 128 + SIGKILL);
    CHECK(list_files(site / "temp").empty());
    site.check_recovery();
  }
  CHECK(killed > 0);
}

TEST_CASE_FIXTURE(FaultSite, "SIGKILL while a report is half written") {
  const auto is_half_written = [&](const std::string& name) {
    std::error_code gone;
    return name.starts_with('.') && std::filesystem::file_size(*this / "out" / name, gone) > 10'000 && !gone;
  };
  const auto has_draft = [&] { return std::ranges::any_of(list_files(*this / "out"), is_half_written); };
  // A run may slip past between two looks.
  for (int attempt = 0; attempt < 50 && !has_draft(); ++attempt) {
    Process process(ada_pa({*this / "a.log", "-o", *this / "out", "--memory", "16K"}));
    while (process.running() && !has_draft()) std::this_thread::yield();
  }
  REQUIRE(has_draft());
  check_recovery();
}

TEST_CASE("few file descriptors") {
  int refused = 0;
  int status = -1;
  for (int most = 5; most <= 16; ++most) {
    const FaultSite site;
    const Result result =
        site.shell("prlimit --nofile=" + std::to_string(most) + " $ADA_PA a.log -o out --memory 16K");
    CAPTURE(most);
    status = result.status;
    if (status != 0 && runs_natively()) {  // a sanitizer or an emulator needs descriptors of its own
      FaultSite::check_refusal(result, "ulimit -n", "Too many open files");
      ++refused;
    }
    site.check_recovery();
  }
  CHECK(status == 0);
  CHECK((refused > 0 || !runs_natively()));
}

TEST_CASE_FIXTURE(FaultSite, "a standard output that nobody reads costs no report") {
  SUBCASE("a pipe whose reader has gone is no error") {
    const Result result = shell("exec 9> >(true); wait $!; $ADA_PA a.log -o out >&9");
    CHECK(result.status == 0);
    CHECK(result.err.empty());
  }
  SUBCASE("a closed descriptor is not reused for a report") {
    CHECK(shell("$ADA_PA a.log -o out <&- >&- 2>&-").status <= 1);
  }
  CHECK((read_files(*this / "out") == reports()));
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "a standard output that is full is an error") {
  check_refusal(shell("$ADA_PA a.log -o out --json > /dev/full"), "standard output", "No space left");
  check_recovery();
}

TEST_CASE_FIXTURE(FaultSite, "several runs into one folder") {
  const Result result = shell("seq 8 | xargs -P 4 -I @ $ADA_PA a.log -o out -q");
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  CHECK((read_files(*this / "out") == reports()));
}

}  // namespace ada::test
