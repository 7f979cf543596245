#include "cli/views/settings/profiler_view.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "core/text/text.hpp"
#include "stages/settings/forecast.hpp"

namespace ada::cli {
namespace {

using profiler::Json;
using profiler::Option;
using profiler::Settings;

struct OriginName {
  std::string_view key;
  std::string_view title;
};

OriginName name_of(profiler::Origin origin) {
  constexpr std::array<OriginName, 4> names{{{"options", "experimental options"},
                                             {"profiler_config", "settings of the dynamic profiler"},
                                             {"profiler_info", "settings that a run recorded"},
                                             {"mindspore", "settings of MindSpore's profiler"}}};
  return names[static_cast<std::size_t>(origin)];
}

std::string value_text(const Json& value) {
  return printable(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string heading(std::string_view title) { return fmt::format("\n{}\n", styled(title, "1")); }

// `text` flows in a column to the right of `label`.
std::string labelled(std::string_view label, std::size_t width, std::string_view text) {
  std::string lines = wrapped(text, "  " + left_aligned(label, width), std::string(width + 2, ' '));
  return lines.erase(lines.find_last_not_of(" \n") + 1) + '\n';
}

std::string changes_text(const Settings& settings) {
  if (settings.changes.empty()) return "\nNothing is reset.\n";
  std::string text = heading("Reset");
  for (const auto& [option, given, reason] : settings.changes) {
    text += wrapped(fmt::format("{}: {} becomes {}", option, given ? value_text(*given) : "the default",
                                value_text(settings.effective[option])),
                    "  ", "  ");
    text += wrapped(reason, "    ", "    ");
  }
  return text;
}

std::string effective_text(const Settings& settings, std::string_view title) {
  const bool is_record = settings.origin == profiler::Origin::info;
  std::string text = heading(title);
  for (const auto& [name, value] : settings.effective.items()) {
    std::string_view remark = is_record ? "  (not recorded)" : "  (not given)";
    if (settings.given.contains(name)) remark = "";
    text += labelled(printable(name), 22, value_text(value).append(remark));
  }
  return text;
}

std::string forecast_text(const Settings& settings) {
  std::string text = heading("Files and columns to expect");
  for (const auto& [key, title, is_expected, note] : profiler::forecast(settings)) {
    std::string_view answer = "maybe";
    if (is_expected) answer = *is_expected ? "yes" : "no";
    text += labelled(fmt::format("{:<24}{}", title, answer), 31, note);
  }
  return text;
}

std::string list_text(std::string_view title, std::span<const Option> options) {
  std::string text = styled(title, "1") + '\n';
  for (const Option& option : options)
    text +=
        labelled(option.name, 22, fmt::format("{}; default {}", option.allowed, option.default_value.dump()));
  return text;
}

Json list_json(std::span<const Option> options) {
  Json list = Json::object();
  for (const Option& option : options) {
    list[option.name] = {{"default", option.default_value}, {"allowed", option.allowed}};
    if (!option.choices.empty()) list[option.name]["choices"] = option.choices;
  }
  return list;
}

}  // namespace

std::string settings_text(const std::string& file, const Settings& settings) {
  const std::string_view title = name_of(settings.origin).title;
  const std::string first_line = fmt::format(
      "{}: {}\n", styled(shortened(printable(file), terminal_width() - title.size() - 2), "1"), title);
  if (settings.origin == profiler::Origin::mindspore)
    return first_line + effective_text(settings, "As written");
  const bool is_record = settings.origin == profiler::Origin::info;
  return first_line + changes_text(settings) +
         effective_text(settings, is_record ? "Applied" : "Will apply") + forecast_text(settings);
}

Json settings_json(const Settings& settings) {
  Json changes = Json::array();
  for (const auto& [option, given, reason] : settings.changes) {
    changes.push_back({{"option", option},
                       {"was_given", given.has_value()},
                       {"given", given.value_or(Json())},
                       {"effective", settings.effective[option]},
                       {"reason", reason}});
  }
  Json expect = Json::object();
  for (const auto& [key, title, is_expected, note] : profiler::forecast(settings))
    expect[std::string(key)] = {{"expected", is_expected ? Json(*is_expected) : Json()}, {"note", note}};
  return {{"effective", settings.effective},
          {"changes", std::move(changes)},
          {"expect", std::move(expect)},
          {"warnings", settings.warnings},
          {"origin", name_of(settings.origin).key}};
}

std::string options_text() {
  return list_text("Experimental options", profiler::experimental_options()) + '\n' +
         list_text("Other keys of profiler_config.json", profiler::general_options()) + '\n' +
         wrapped(
             "In profiler_config.json the experimental options go inside \"experimental_config\", and "
             "aic_metrics defaults to AiCoreNone.");
}

Json options_json() {
  return {{"experimental", list_json(profiler::experimental_options())},
          {"general", list_json(profiler::general_options())}};
}

}  // namespace ada::cli
