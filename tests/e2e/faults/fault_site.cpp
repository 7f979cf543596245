#include "tests/e2e/faults/fault_site.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace ada::test {
namespace {

const FaultJob& main_job() {
  static const FaultJob job{"$IN -o out", "a.log", {{"a.log", busy_dump(2) + busy_dump(10'000)}}};
  return job;
}

}  // namespace

std::string without_privilege(std::string_view command) {
  return std::string(::geteuid() == 0 ? "setpriv --bounding-set=-all --inh-caps=-all " : "").append(command);
}

FaultSite::FaultSite() : FaultSite(main_job()) {}

FaultSite::FaultSite(const FaultJob& job) : job_(job) {
  for (const auto& [name, content] : job.files) write_file(scratch_ / name, content);
  REQUIRE(shell(job.preparation).status == 0);
}

const FaultSite::Files& FaultSite::reports() const {
  static std::map<const FaultJob*, Files> known;
  if (!known.contains(&job_)) {
    const FaultSite site(job_);
    const Result result = site.shell("job");
    REQUIRE_MESSAGE(result.status == 0, result.err);
    known[&job_] = site.reports_now();
  }
  return known[&job_];
}

FaultSite::Files FaultSite::reports_now() const {
  Files files = read_files(scratch_ / "out");
  std::erase_if(files, [](const auto& file) { return ("/" + file.first).find("/.") != std::string::npos; });
  return files;
}

Result FaultSite::shell(const std::string& script) const {
  return run_shell(
      fmt::format("IN={}; job() {{ $WITH $ADA_PA {} \"$@\"; }}; {}", job_.input, job_.arguments, script),
      {.cwd = scratch_.path()});
}

void FaultSite::check_refusal(const Result& result, std::string_view place, std::string_view cause) {
  CHECK(result.status == 1);
  CHECK(contains(result.err, place));
  CHECK(contains(result.err, cause));
}

// The comparisons are in parentheses so that a failure does not print megabytes.
void FaultSite::check_recovery() const {
  for (const auto& [name, content] : reports_now())
    CHECK_MESSAGE((content == reports().at(name)), std::string(name));
  for (const auto& [name, content] : job_.files) CHECK((read_file(scratch_ / name) == content));
  CHECK(shell("job").status == 0);
  CHECK_MESSAGE((reports_now() == reports()), list_files(scratch_ / "out"));
  for (const std::string& name : list_files(scratch_ / "out"))
    CHECK_MESSAGE(!name.ends_with(".partial"), name);
}

}  // namespace ada::test
