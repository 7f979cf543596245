#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "tests/support/files.hpp"

namespace ada::test {

using Timeout = std::chrono::milliseconds;

// Generous: it only ends a test that would hang, on a loaded machine or an emulator too.
inline constexpr Timeout patience = std::chrono::minutes(2);

// Which of the process's outputs go to a pseudo-terminal of 80 columns. `both` arrives as standard output.
enum class Terminal : std::uint8_t { none, out, err, both };

struct Launch {
  std::string input;  // standard input, which is a pipe
  Strings env;        // "NAME=value" sets, and "NAME" unsets
  Path cwd;           // by default a scratch folder
  Strings limits;     // as for prlimit(1): "--nofile=8", "--fsize=4096", "--as=1000000000", "--cpu=10"
  Terminal terminal = Terminal::none;
  Timeout timeout = patience;
};

struct Result {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
  std::size_t peak_rss = 0;  // bytes; from the run functions only. See needs_native_run().
};

// The command line of the program under test, behind the emulator if there is one.
Strings ada_pa(const Strings& arguments = {});

// A background process: Process follower(ada_pa({"-f", log})). Killed if it outlives this object.
class Process {
 public:
  explicit Process(const Strings& command, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Stops early if the process no longer reads.
  void write(std::string_view bytes) const;
  void close_input();
  void signal(int number);

  // Does not close the input. Throws at the launch's timeout.
  Result wait();
  bool running();

  [[nodiscard]] pid_t pid() const { return pid_; }
  // What it has printed so far.
  [[nodiscard]] std::string out() const { return read_file(scratch_ / "out"); }
  [[nodiscard]] std::string err() const { return read_file(scratch_ / "err"); }

 private:
  int open_terminal(const Path& transcript);

  Scratch scratch_;
  Timeout timeout_;
  pid_t pid_ = 0;
  int input_ = -1;
  std::optional<int> status_;
  std::jthread terminal_reader_;
};

// Each runs to the end: ada-pa, any command, or a bash script (with pipefail) in which $ADA_PA is ada-pa.
Result run(const Strings& arguments, const Launch& launch = {});
Result run_command(const Strings& command, const Launch& launch = {});
Result run_shell(const std::string& script, Launch launch = {});

// Whether `condition` came to hold in time.
[[nodiscard]] bool wait_until(const std::function<bool()>& condition, Timeout timeout = patience);

// Empty if unset.
std::string environment(const char* name);

}  // namespace ada::test
