#include "cli/terminal/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <ranges>

#include "cli/terminal/layout.hpp"
#include "core/model/error.hpp"
#include "core/text/text.hpp"

namespace ada::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

std::mutex output_mutex;
std::atomic<bool> status_is_shown = false;

// Returns 0 or errno.
int write_to(std::FILE* stream, std::string_view text) {
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  return is_written ? 0 : errno;
}

int write_message(std::FILE* stream, std::string_view text) {
  const std::scoped_lock lock(output_mutex);
  if (status_is_shown.exchange(false)) write_to(stderr, erase_line);
  return write_to(stream, text);
}

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t columns_of(int descriptor) {
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

// A line that wraps could not be redrawn.
std::size_t status_width() { return columns_of(STDERR_FILENO) - 1; }

long asked_width() {
  const char* setting = std::getenv("COLUMNS");
  return setting == nullptr ? 0 : std::strtol(setting, nullptr, 10);
}

}  // namespace

void print(std::string_view text) {
  if (text.empty()) return;
  const int failure = write_message(stdout, text);
  if (failure != 0 && failure != EPIPE) throw file_error("write", "standard output", failure);
}

void print_aside(std::string_view text) { write_message(stderr, text); }

void print_note(std::string_view text) {
  write_message(stderr, fmt::format("ada-pa: {}\n", printable(text)));
}

void print_warning(std::string_view text) { print_note(fmt::format("warning: {}", text)); }

void print_error(const std::exception& error) {
  std::string_view message = error.what();
  std::string_view advice;
  if (const auto* ours = dynamic_cast<const Error*>(&error)) advice = ours->advice();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    message = "out of memory";
    advice = "Raise the limit on memory (ulimit -v), or lower -j and --memory.";
  }
  std::string text = fmt::format("ada-pa: error: {}\n", printable(message));
  for (const auto line : std::views::split(advice, '\n')) {
    text += fmt::format("  {}\n", printable({line.begin(), line.end()}));
  }
  write_message(stderr, text);
}

bool has_status_line() {
  static const bool answer = is_terminal(STDERR_FILENO);
  return answer;
}

void show_status(std::string_view text) {
  if (!has_status_line()) return;
  const std::scoped_lock lock(output_mutex);
  status_is_shown = true;
  write_to(stderr, fmt::format("{}{}", erase_line, shortened(printable(text), status_width())));
}

void erase_status() { write_message(stderr, ""); }

void abandon_status_line() {
  if (status_is_shown) std::ignore = ::write(STDERR_FILENO, erase_line.data(), erase_line.size());
}

std::size_t terminal_width() {
  // Read once, so that a window resized while a table is laid out does not break it.
  static const std::size_t width = [] {
    const long asked = asked_width();
    return std::clamp<std::size_t>(asked > 0 ? static_cast<std::size_t>(asked) : columns_of(STDOUT_FILENO),
                                   40, 1000);
  }();
  return width;
}

std::size_t screen_width() {
  constexpr std::size_t widest = 100;
  return is_piped() && !has_asked_width() ? widest : std::min(widest, terminal_width());
}

bool is_piped() { return !is_terminal(STDOUT_FILENO); }

bool has_asked_width() { return asked_width() > 0; }

bool uses_colour() {
  static const char* const refusal = std::getenv("NO_COLOR");
  static const bool answer = is_terminal(STDOUT_FILENO) && (refusal == nullptr || *refusal == 0);
  return answer;
}

std::string styled(std::string_view text, std::string_view style) {
  return uses_colour() && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

}  // namespace ada::cli
