#include "sinks/html/html_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <map>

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
      if (path.starts_with(name))
        elements += fmt::format("<{0}>\n{1}</{0}>\n", path.ends_with(".css") ? "style" : "script", text);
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
