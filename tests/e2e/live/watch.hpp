#pragma once

#include <csignal>
#include <optional>

#include "tests/e2e/batch/batch_site.hpp"

namespace ada::test {

// A live run that writes to live/, in a folder with the dumps d0 to d3.
class Watch : public Site {
 public:
  explicit Watch(Strings arguments = {"-f", "run/a.log"}, const Launch& base = {}) {
    for (int i = 0; i < 4; ++i) write("d" + std::to_string(i), step_dump(i, (20 + i) * microsecond));
    shell("mkdir run");
    arguments.insert(arguments.end(), {"-o", "live"});
    process.emplace(ada_pa(arguments), launch(base));
    // A signal during its start would end it without reports.
    REQUIRE(wait_until([&] { return !process->running() || is_waiting(); }));
  }

  void await(const Path& report) const {
    REQUIRE(wait_until([&] { return std::filesystem::exists(*this / "live" / report); }));
  }
  void await_dump(int number) const { await("a_op_stat_" + std::to_string(number) + ".csv"); }
  void await_output(std::string_view text) const {
    REQUIRE(wait_until([&] { return contains(process->out() + process->err(), text).found; }));
  }

  Result stop(int signal = SIGTERM) {
    process->signal(signal);
    Result result = process->wait();
    CHECK(result.status == 0);
    return result;
  }

  // `script` prints the finished log.
  void check_equals(const std::string& script, const std::string& name = "a.log") const {
    shell("{ " + script + "; } > " + name + " && $ADA_PA -q -o finished " + name);
    CHECK(list_files(*this / "live") == list_files(*this / "finished"));
    CHECK(reports("live") == reports("finished"));
  }

  std::optional<Process> process;

 private:
  // Its second thread is the one that takes signals.
  [[nodiscard]] bool is_waiting() const {
    const std::string status = read_file(Path("/proc") / std::to_string(process->pid()) / "status");
    return contains(status, "State:\tS").found && !contains(status, "Threads:\t1\n").found;
  }
};

}  // namespace ada::test
