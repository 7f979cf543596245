#include "sinks/html/html_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"

namespace ada {
namespace {

std::string elements_of(std::initializer_list<std::string_view> names) {
  static const std::map<std::string_view, std::string_view> files{
#include "sinks/html/page/files.inc"
  };
  std::string elements;
  for (const std::string_view name : names) {
    for (const auto& [path, text] : files) {
      if (!path.starts_with(name)) continue;
      elements += path.ends_with(".css") ? fmt::format("<style>\n{}</style>\n", text)
                                         : fmt::format("<script>\n\"use strict\";\n{}</script>\n", text);
    }
  }
  return elements;
}

std::string html_escaped(std::string_view text) {
  return boost::replace_all_copy(boost::replace_all_copy(printable(text), "&", "&amp;"), "<", "&lt;");
}

}  // namespace

// Without a "<", no name can end the script element or open a comment in it.
std::string embedded(const Json& data) {
  std::string text = json_text(data);
  boost::replace_all(text, "<", "\\u003c");
  return text;
}

// Names that differ tend to do so at either end.
std::string abridged(std::string_view text, std::size_t room) {
  const std::string whole = valid_utf8(text);
  const auto character_at = [&](std::size_t at) {
    while (continues_character(whole[at])) --at;
    return at;
  };
  std::string shown = whole;
  for (std::size_t kept = std::min(room, whole.size()) / 2; kept > 0 && embedded(shown).size() > room;) {
    kept = kept * 3 / 4;
    shown = whole.substr(0, character_at(kept)) + "…" + whole.substr(character_at(whole.size() - kept));
  }
  return shown;
}

std::size_t PageNames::place_of(std::string_view name) {
  const auto [entry, is_new] = places_.try_emplace(name, texts_.size());
  if (is_new) texts_.push_back(abridged(name));
  return entry->second;
}

Json PageNames::texts() && {
  return Json::array_t(std::move_iterator(texts_.begin()), std::move_iterator(texts_.end()));
}

std::string html_page(std::string_view title, const Json& data,
                      std::initializer_list<std::string_view> files) {
  const std::string before = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{0}</title>
</head>
<body>
<main><h1>{0}</h1><noscript>This report is drawn by JavaScript. Save it and open it in a browser.</noscript></main>
<script type="application/json" id="data">)",
                                         html_escaped(title));
  const std::string after =
      fmt::format("</script>\n{}{}</body>\n</html>\n", elements_of({"common/"}), elements_of(files));
  return before + embedded(data) + after;
}

}  // namespace ada
