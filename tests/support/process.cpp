#include "tests/support/process.hpp"

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "tests/locations.hpp"

namespace ada::test {
namespace {

using Streams = std::array<int, 3>;

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

int create(const Path& path) {
  return checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
}

Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// env and prlimit replace themselves with the command, so the pid stays the same.
Strings in_setting(const Strings& command, const Launch& launch, const Path& default_folder) {
  Strings unset{"env", "--default-signal", "--chdir", launch.cwd.empty() ? default_folder : launch.cwd,
                "--unset=NO_COLOR"};
  Strings set{"TERM=xterm"};
  for (const std::string& entry : launch.env) {
    if (entry.find('=') == std::string::npos) {
      unset.push_back("--unset=" + entry);
    } else {
      set.push_back(entry);
    }
  }
  return unset + set + (launch.limits.empty() ? Strings{} : Strings{"prlimit"} + launch.limits) + command;
}

pid_t spawn(Strings command, const Streams& streams) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const pid_t pid = checked(::fork());
  if (pid != 0) return pid;
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int target = 0; const int stream : streams) ::dup2(stream, target++);
  ::closefrom(3);  // what the tests inherit would count against a limit on open files
  ::execvp(words[0], words.data());
  ::_exit(127);
}

}  // namespace

Strings ada_pa(const Strings& arguments) {
  const std::string other = environment("ADA_PA_UNDER_TEST");
  return split(environment("MESON_EXE_WRAPPER"), ' ') + Strings{other.empty() ? ADA_PA_PROGRAM : other} +
         arguments;
}

Process::Process(const Strings& command, const Launch& launch) : timeout_(launch.timeout) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  std::array<int, 2> pipe{};
  checked(::pipe2(pipe.data(), O_CLOEXEC));
  input_ = pipe[1];
  Streams streams{pipe[0], create(scratch_ / "out"), create(scratch_ / "err")};
  if (launch.terminal != Terminal::none) {
    const int terminal = open_terminal(scratch_ / (launch.terminal == Terminal::err ? "err" : "out"));
    if (launch.terminal != Terminal::err) ::dup3(terminal, streams[1], O_CLOEXEC);
    if (launch.terminal != Terminal::out) ::dup3(terminal, streams[2], O_CLOEXEC);
    ::close(terminal);
  }
  std::filesystem::create_directory(scratch_ / "cwd");
  pid_ = spawn(in_setting(command, launch, scratch_ / "cwd"), streams);
  for (const int stream : streams) ::close(stream);
  write(launch.input);
}

Process::~Process() {
  close_input();
  if (!running()) return;
  ::kill(pid_, SIGKILL);
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

int Process::open_terminal(const Path& transcript) {
  termios raw{};
  ::cfmakeraw(&raw);
  const winsize size{.ws_row = 50, .ws_col = 80};
  int ours = -1;
  int theirs = -1;
  checked(::openpty(&ours, &theirs, nullptr, &raw, &size));
  ::fcntl(ours, F_SETFD, FD_CLOEXEC);
  terminal_reader_ = std::jthread([ours, transcript] {
    std::array<char, 4096> buffer{};
    for (ssize_t got = 0; (got = ::read(ours, buffer.data(), buffer.size())) > 0;) {
      append_file(transcript, {buffer.data(), static_cast<std::size_t>(got)});
    }
    ::close(ours);
  });
  return theirs;
}

void Process::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(input_, bytes.data(), bytes.size());
    if (written < 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Process::close_input() {
  if (input_ >= 0) ::close(std::exchange(input_, -1));
}

void Process::signal(int number) {
  if (running()) ::kill(pid_, number);
}

bool Process::running() {
  if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

Result Process::wait() {
  if (!wait_until([&] { return !running(); }, timeout_)) {
    throw std::runtime_error("the process did not end in time; it printed: " + err());
  }
  if (terminal_reader_.joinable()) terminal_reader_.join();
  return {.status = status_.value_or(-1), .out = out(), .err = err()};
}

Result run(const Strings& arguments, const Launch& launch) { return run_command(ada_pa(arguments), launch); }

// A child's peak starts at its parent's size, so the parent that measures it must be a small one.
Result run_command(const Strings& command, const Launch& launch) {
  const Scratch scratch;
  Launch outer = launch;
  const Strings limited = Strings{"prlimit"} + std::exchange(outer.limits, {}) + command;
  Process process(Strings{ADA_PA_GNU_TIME, "-q", "-f", "%M", "-o", scratch / "peak"} + limited, outer);
  process.close_input();
  Result result = process.wait();
  result.peak_rss = std::stoul(read_file(scratch / "peak")) * 1024;
  return result;
}

Result run_shell(const std::string& script, Launch launch) {
  std::string program;
  for (const std::string& word : ada_pa()) program += (program.empty() ? "" : " ") + word;
  launch.env.push_back("ADA_PA=" + program);
  return run_command({"bash", "-o", "pipefail", "-c", script}, launch);
}

bool wait_until(const std::function<bool()>& condition, Timeout timeout) {
  using std::chrono::microseconds;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (microseconds pause(200); !condition(); pause = std::min(pause * 5 / 4, microseconds(10'000))) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace ada::test
