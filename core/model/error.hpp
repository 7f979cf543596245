#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ada {

// A failure that the user can act on: what() names the file and the cause, advice() says what to do.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, const std::string& advice = {})
      : std::runtime_error(message), advice_(advice) {}

  [[nodiscard]] std::string_view advice() const { return advice_.what(); }

 private:
  std::runtime_error advice_;  // unlike a string, copies without throwing
};

// Wrong arguments.
class UsageError : public Error {
 public:
  using Error::Error;
};

// A fault in an input's content, from code that does not know the file. The pipeline adds its name.
class ContentError : public Error {
 public:
  using Error::Error;
};

// "cannot <action> <path>: <cause>", with advice that suits the errno value.
Error file_error(std::string_view action, const std::filesystem::path& path, int error_number);

}  // namespace ada
