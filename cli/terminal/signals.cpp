#include "cli/terminal/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <string>
#include <thread>

#include "cli/terminal/terminal.hpp"
#include "core/io/staged_file.hpp"

namespace ada::cli {
namespace {

std::atomic<bool> is_graceful = false;
std::atomic<bool> is_stopping = false;

// In a thread of its own, which unlike a handler may take locks.
void wait_for_signals(sigset_t signals) {
  int number = 0;
  while (::sigwait(&signals, &number) != 0 ||
         (number != SIGHUP && is_graceful && !is_stopping.exchange(true))) {
  }
  StagedFile::abandon_all();
  abandon_status_line();
  // Dying of the signal tells a calling shell script to stop too.
  std::signal(number, SIG_DFL);
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(number);
}

}  // namespace

void handle_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGINT);
  ::sigaddset(&signals, SIGTERM);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaddset(&signals, SIGHUP);  // nohup stays in force
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(wait_for_signals, signals).detach();
}

void stop_gracefully_on_signal() { is_graceful = true; }

bool stop_requested() { return is_stopping; }

bool process_has_ended(int pid) {
  if (::kill(pid, 0) != 0 && errno == ESRCH) return true;
  std::string status;  // "pid (name) state ..."
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), status, '\0');
  const std::size_t name_end = status.rfind(')');
  return name_end != std::string::npos && status.substr(name_end).starts_with(") Z");
}

}  // namespace ada::cli
