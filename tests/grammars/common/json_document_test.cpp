#include "grammars/common/json_document.hpp"

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

std::string refusal(std::string_view bytes) {
  try {
    parse_json(bytes);
  } catch (const ContentError& error) {
    return error.what();
  }
  return "accepted";
}

std::string nested(std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST_CASE("a JSON document keeps its order and its 64-bit integers") {
  CHECK(parse_json("\xEF\xBB\xBF{\"b\": 1695115378722950001,\r\n \"a\": []}\r\n").dump() ==
        R"({"b":1695115378722950001,"a":[]})");
}

TEST_CASE("broken JSON is refused by line and cause") {
  CHECK(refusal("{\n\"a\": 1,\n}\n") == "line 3: not valid JSON: unexpected '}'; expected string literal");
  CHECK(refusal("{\n\"a\": True}") == "line 2: not valid JSON: invalid literal");
  CHECK(refusal("[1e999]") == "line 1: not valid JSON: number overflow");
  CHECK(contains(refusal("["), "line 1: not valid JSON: unexpected end of input"));
  CHECK(refusal("") == "the file is empty");
}

TEST_CASE("JSON depth is limited") {
  CHECK(refusal(nested(64)) == "accepted");
  CHECK(contains(refusal("\n" + nested(65)), "line 2: "));
  CHECK(contains(refusal(nested(1'000'000)), "JSON depth"));
}

}  // namespace
}  // namespace ada::test
