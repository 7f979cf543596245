// The completion and the man page both read --help, so a change of its layout could break them unseen.
#include <algorithm>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// What Tab offers after these words, the last of which is being typed.
Strings completions(const std::string& words) {
  const std::string script =
      "ada-pa() { $ADA_PA \"$@\"; }; source \"$SCRIPT\"; mkdir dumps; touch day.log;"
      "COMP_WORDS=(ada-pa " +
      words + R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                             _ada_pa ada-pa "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                             for offer in "${COMPREPLY[@]}"; do echo "$offer"; done)";
  const Result result =
      run_shell(script, {.env = {"SCRIPT=" + source_file("packaging/completion.bash").string()}});
  CHECK(result.err == "");
  Strings offers = lines(result.out);
  std::ranges::sort(offers);
  return offers;
}

}  // namespace

TEST_CASE("bash completes commands, options and their values") {
  CHECK(completions("d") == Strings{"day.log", "diff", "dumps"});
  CHECK(completions("a.log --outp") == Strings{"--output"});
  CHECK(completions("a.log --json --abs") == Strings{"--absolute-time"});
  CHECK(completions("a.log --reporter su") == Strings{"summary"});
  CHECK(completions("a.log --reporter = per") == Strings{"perfetto"});
  CHECK(completions("a.log --reporter html,sq") == Strings{"html,sqlite"});
  CHECK(completions("diff --gate c") == Strings{"computing"});
  CHECK(completions("a.log --compress =") == Strings{"gzip", "zstd"});
  CHECK(completions("a.log -o d") == Strings{"dumps"});
  CHECK(completions("a.log --temp-dir d") == Strings{"dumps"});
  CHECK(completions("diff --he") == Strings{"--help"});
  CHECK(completions("config --absolute").empty());
}

TEST_CASE("--help leads with both main uses, and fits a narrow terminal") {
  const std::string help = run({"--help"}).out;
  for (const char* example : {"ada-pa rank0_ascend_pt/", "ada-pa train.log"})
    CHECK(contains(help.substr(0, help.find("[OPTIONS]")), example));
  for (const std::string command : {"", "diff", "merge", "timeline", "steps", "config"}) {
    for (const std::string& line : lines(run_shell("$ADA_PA " + command + " --help").out))
      CHECK_MESSAGE(line.size() <= 80, line);
  }
}

TEST_CASE("the man page has every option of every command" * needs_native_run()) {
  const std::string page = run_command({"python3", source_file("packaging/make_man_page.py"),
                                        source_file("packaging/ada-pa.1.in"), ada_pa().back(), "1.2.3"})
                               .out;
  CHECK(contains(page, "1.2.3"));
  for (const std::string command : {"", "diff", "merge", "timeline", "steps", "config"}) {
    const Strings options =
        lines(run_shell("$ADA_PA " + command + " --help | grep -oE -- '--[-a-z]+' | sed 's/-/\\\\-/g'").out);
    CHECK_FALSE(options.empty());
    for (const std::string& option : options) CHECK(contains(page, option));
  }
}

}  // namespace ada::test
