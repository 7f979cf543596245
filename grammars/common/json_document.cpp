#include "grammars/common/json_document.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"

namespace ada {
namespace {

using Json = nlohmann::ordered_json;

// The library's message without its id, its position, and its quotation of input, which has no bound.
std::string_view cause_of(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash == std::string_view::npos ? message.find("] ") + 2 : dash + 3);
  return message.substr(0, std::min(message.find("; last read"), message.find(" parsing '")));
}

// Finds every fault before a value is built, since copying and printing a value recurse.
class Checker : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*name*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) override {
    throw ContentError(fmt::format("not valid JSON: {}", cause_of(error.what())),
                       "JSON is UTF-8 text with double quotes, true, false and null in lower case, "
                       "no comments, and no comma before } or ].");
  }

 private:
  bool enter() {
    limits::json_depth.check(++depth_);
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  std::size_t depth_ = 0;
};

void check(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Checker checker;
  try {
    Json::sax_parse(stream, &checker);
  } catch (const Error& error) {
    stream.clear();
    const auto last_read = static_cast<std::size_t>(std::max<std::streamoff>(stream.tellg(), 1) - 1);
    const auto line = 1 + std::ranges::count(bytes.substr(0, last_read), '\n');
    throw ContentError(fmt::format("line {}: {}", line, error.what()), std::string(error.advice()));
  }
}

}  // namespace

Json parse_json(std::string_view bytes) {
  if (bytes.empty()) throw ContentError("the file is empty", "Empty settings are written {}.");
  check(bytes);
  return Json::parse(bytes);
}

}  // namespace ada
