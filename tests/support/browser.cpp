#include "tests/support/browser.hpp"

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "tests/support/process.hpp"

namespace ada::test {
namespace {

Path node_packages() { return source_file("build-browser/node_modules"); }

// A build that only checks the C++ in another way gains nothing from a second browser.
Strings driver_command() {
  std::string browsers = environment("ADA_PA_BROWSERS");
  if (browsers.empty()) browsers = runs_natively() ? "chromium firefox-esr" : "chromium";
  Strings command = split(browsers, ' ');
  command.insert(command.begin(), {"node", source_file("tests/support/browser_driver.js").string()});
  return command;
}

class BrowserDriver {
 public:
  BrowserDriver() : process_(driver_command(), {.env = {"NODE_PATH=" + node_packages().string()}}) {}
  BrowserDriver(const BrowserDriver&) = delete;
  BrowserDriver& operator=(const BrowserDriver&) = delete;

  // The driver closes the browsers when its input ends. Killing it would leave them running.
  ~BrowserDriver() {
    process_.close_input();
    static_cast<void>(wait_until([&] { return !process_.running(); }));
  }

  Json ask(const Json& request) {
    const std::size_t answered = process_.out().size();
    process_.write(request.dump() + '\n');
    const auto has_answer = [&] {
      const std::string out = process_.out();
      return out.size() > answered && out.ends_with('\n');
    };
    if (!wait_until([&] { return has_answer() || !process_.running(); }) || !has_answer())
      throw std::runtime_error("no answer from the browsers: " + process_.err());
    return Json::parse(process_.out().substr(answered));
  }

 private:
  Process process_;
};

}  // namespace

doctest::skip needs_browser() {
  return doctest::skip(needs_command("chromium").data || needs_command("firefox-esr").data ||
                       needs_command("node").data || !std::filesystem::exists(node_packages()));
}

Json in_browser(const Path& page, std::string_view script, int window_width) {
  static BrowserDriver driver;
  const Json answer = driver.ask({{"page", page.string()}, {"script", script}, {"width", window_width}});
  if (!answer["errors"].empty()) throw std::runtime_error("in the browser: " + answer["errors"].dump());
  const Json& values = answer["values"];
  if (values.front() != values.back())
    throw std::runtime_error("Firefox differs from Chromium: " +
                             Json::diff(values.front(), values.back()).dump());
  return values.front();
}

}  // namespace ada::test
