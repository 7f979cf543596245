#include "tests/support/json.hpp"

namespace ada::test {

Json read_json(const Path& path) { return Json::parse(read_file(path)); }

std::vector<Json> json_lines(std::string_view text) {
  std::vector<Json> values;
  for (const std::string& line : lines(text)) values.push_back(Json::parse(line));
  return values;
}

}  // namespace ada::test
