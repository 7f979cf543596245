#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/time/time.hpp"

namespace CLI {
class App;
}

namespace ada::cli {

// One command's arguments. It keeps CLI11, which is slow to compile, in one file.
class Arguments {
 public:
  // May throw a UsageError, which gets the option's name put in front.
  using Setter = std::function<void(const std::string&)>;

  Arguments(const std::string& name, std::string_view about);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  // The heading in --help of what is declared next. Under "", options are hidden.
  void section(std::string title) { section_ = std::move(title); }
  // Goes below the options in --help.
  void epilogue(const std::string& text);

  // `least` is 0 or 1, and `most` is 1 or, for any number, -1.
  void positional(const std::string& name, std::vector<std::string>& values, int least, int most,
                  const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  // `set` is called for each time the option is given.
  void option(const std::string& names, const std::string& value_name, const std::string& help, Setter set);

  // Runs once all options are set.
  void check(std::function<void()> step) { checks_.push_back(std::move(step)); }

  // For a check: whether the command line has this option.
  [[nodiscard]] bool is_given(const std::string& name) const;

  // Returns false if it has answered --help or --version.
  bool parse(std::vector<std::string> words);

 private:
  std::unique_ptr<CLI::App> app_;
  std::string about_;
  std::string section_ = "Options";
  std::string epilogue_;
  std::vector<std::string>* more_values_ = nullptr;
  std::vector<std::function<void()>> checks_;
};

// Each throws a UsageError that says what it takes.
std::int64_t count_from(const std::string& text, std::int64_t least, std::int64_t most = forever);
Nanos duration_from(const std::string& text, Nanos bare_unit = 0);
// The index of `text` among the choices.
std::size_t choice_from(const std::string& text, const std::vector<std::string>& choices);

}  // namespace ada::cli
