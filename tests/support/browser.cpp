#include "tests/support/browser.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <stdexcept>

#include "tests/support/process.hpp"

namespace ada::test {
namespace {

// The answer replaces the document, as JSON in which nothing is special to HTML.
constexpr std::string_view probe = R"js(
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const cells = (selector) => all(selector).map((row) => [...row.children].map((cell) => cell.textContent));
function type(selector, text) {
  one(selector).value = text;
  one(selector).dispatchEvent(new Event("input"));
}
function hover(node, across = 0.5) {
  const box = node.getBoundingClientRect();
  node.dispatchEvent(new PointerEvent("pointermove", {clientX: box.x + box.width * across, clientY: box.y + box.height / 2}));
  return texts(".tooltip:not([hidden]) > *");
}
addEventListener("load", () => {
  let value = null;
  try { value = ask(); } catch (error) { errors.push(String(error)); }
  const answer = JSON.stringify({errors, value: value ?? null})
    .replace(/[^ -~]|[<>&]/g, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
  document.documentElement.textContent = "\nanswer:" + answer + "\n";
});
)js";

Strings chromium(const Path& profile, int window_width) {
  Strings command = split(
      "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --dump-dom",
      ' ');
  command.push_back("--user-data-dir=" + profile.string());
  command.push_back(fmt::format("--window-size={},900", window_width));
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // it will not start as root otherwise
  return command;
}

}  // namespace

Json in_browser(const Path& page, std::string_view script, int window_width) {
  const Scratch scratch;
  std::string html = read_file(page);
  html.insert(html.find("</head>"),
              fmt::format("<script>(() => {{{}function ask() {{\n{}\n}}}})()</script>", probe, script));
  Strings command = chromium(scratch / "profile", window_width);
  command.push_back("file://" + write_file(scratch / "page.html", html).string());
  const Result result = run_command(command);

  constexpr std::string_view mark = "answer:";
  for (const std::string& line : lines(result.out)) {
    if (!line.starts_with(mark)) continue;
    const Json answer = Json::parse(line.substr(mark.size()));
    if (!answer["errors"].empty()) throw std::runtime_error("in the browser: " + answer["errors"].dump());
    return answer["value"];
  }
  throw std::runtime_error("no answer from the browser: " + result.err);
}

}  // namespace ada::test
