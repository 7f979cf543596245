#include "cli/commands/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/terminal/terminal.hpp"
#include "core/model/error.hpp"
#include "grammars/common/quantities.hpp"
#include "version.hpp"

namespace ada::cli {
namespace {

// Shows each option as "--name VALUE", without CLI11's marks for repetition.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(28); }

  std::string make_option_opts(const CLI::Option* option) const override {
    const bool has_value = option->nonpositional() && option->get_expected_min() > 0;
    return has_value ? fmt::format(" {}", option->get_type_name()) : "";
  }
};

void add_positionals(const std::vector<std::string>& words, std::vector<std::string>& values) {
  bool has_options = true;
  for (const std::string& word : words) {
    if (has_options && word == "--") {
      has_options = false;
    } else if (has_options && word.size() > 1 && word.starts_with('-')) {
      throw CLI::ExtrasError({word});
    } else {
      values.push_back(word);
    }
  }
}

// Rewrites what Python's argparse takes and CLI11 does not: -o=DIR, an empty value after =, --o and --h.
std::vector<std::string> in_standard_form(const std::vector<std::string>& words, const CLI::App& app) {
  const auto takes_value = [&](const std::string& name) {
    const CLI::Option* option = name.starts_with('-') ? app.get_option_no_throw(name) : nullptr;
    return option != nullptr && option->get_expected_min() > 0;
  };
  std::vector<std::string> standard;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    const std::size_t equals = word->find('=');
    std::string name = word->substr(0, equals);
    if (name == "--o" && takes_value("--output")) name = "--output";
    if (!takes_value(name)) {
      standard.push_back(word->size() > 2 && std::string_view("--help").starts_with(*word) ? "--help"
                                                                                           : *word);
      continue;
    }
    standard.push_back(name);
    if (equals != std::string::npos) {
      standard.push_back(word->substr(equals + 1));
    } else if (word + 1 != words.end()) {
      standard.push_back(*++word);
    }
  }
  standard.insert(standard.end(), word, words.end());
  return standard;
}

}  // namespace

Arguments::Arguments(const std::string& name, std::string_view about)
    : app_(std::make_unique<CLI::App>("", name)), about_(about) {
  app_->formatter(std::make_shared<HelpFormatter>());
  app_->set_help_flag("-h,--help", "Show this help");
  app_->set_version_flag("--version", "ada-pa " ADA_PA_VERSION)->description("Show the version");
}

Arguments::~Arguments() = default;

void Arguments::epilogue(const std::string& text) { epilogue_ += (epilogue_.empty() ? "" : "\n") + text; }

void Arguments::positional(const std::string& name, std::vector<std::string>& values, int least, int most,
                           const std::string& help) {
  const auto keep = [&values](const CLI::results_t& results) {
    values = results;
    return true;
  };
  app_->add_option(name, keep, help)->required(least > 0);
  // Further values are collected here, as CLI11 would split a file name like "[a,b]".
  if (most != 1) {
    app_->allow_extras();
    more_values_ = &values;
  }
}

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help)->group(section_);
}

void Arguments::option(const std::string& names, const std::string& value_name, const std::string& help,
                       Setter set) {
  const auto set_each = [names, set_one = std::move(set)](const CLI::results_t& values) {
    try {
      std::ranges::for_each(values, set_one);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", names.substr(names.rfind("--")), error.what()),
                       std::string(error.advice()));
    }
    return true;
  };
  app_->add_option(names, set_each, help)
      ->type_name(value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(section_);
}

bool Arguments::is_given(const std::string& name) const { return app_->count(name) > 0; }

bool Arguments::parse(std::vector<std::string> words) {
  words = in_standard_form(words, *app_);
  std::ranges::reverse(words);
  try {
    app_->parse(std::move(words));
    if (more_values_ != nullptr) add_positionals(app_->remaining(), *more_values_);
    for (const auto& step : checks_) step();
    return true;
  } catch (const CLI::CallForHelp&) {
    std::string help = app_->help();
    help.erase(0, help.find_first_not_of('\n'));
    help.erase(help.find_last_not_of('\n') + 1);
    for (std::size_t gap = 0; (gap = help.find("\n\n\n")) != std::string::npos;) help.erase(gap, 1);
    print(fmt::format("{}\n\n{}\n\n{}", about_, help, epilogue_));
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what(), fmt::format("See {} --help.", app_->get_name()));
  }
  return false;
}

std::int64_t count_from(const std::string& text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> count = parse_count(text);
  if (count && *count >= least && *count <= most) return *count;
  throw UsageError(fmt::format(
      "\"{}\" is not a whole number {}", text,
      most == forever ? fmt::format("of {} or more", least) : fmt::format("from {} to {}", least, most)));
}

Nanos duration_from(const std::string& text, Nanos bare_unit) {
  if (const std::optional<Nanos> time = parse_duration(text, bare_unit)) return *time;
  throw UsageError(fmt::format("\"{}\" is not a time", text),
                   "Give a number and a unit, such as 1.5s, 200ms, 10us or 500ns.");
}

std::size_t choice_from(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw UsageError(fmt::format("\"{}\" is not known", text),
                   fmt::format("Choose from {}.", fmt::join(choices, ", ")));
}

}  // namespace ada::cli
