#include "pipeline/formats/format.hpp"

#include <algorithm>
#include <array>

#include "pipeline/discovery/paths.hpp"
#include "stages/ge/reader.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

// A number is no extension: workerlog.0 and workerlog.1 must not share their reports.
std::string stem_of(const fs::path& file) {
  const fs::path name = uncompressed_name(file);
  const std::string extension = name.extension();
  const bool is_number =
      extension.size() > 1 && extension.find_first_not_of("0123456789", 1) == std::string::npos;
  return is_number ? name : name.stem();
}

std::vector<Input> find_ge_inputs(const fs::path& path) {
  std::error_code reported_on_reading;
  if (fs::is_directory(path, reported_on_reading)) return {};
  return {log_input(path)};
}

std::unique_ptr<Reader> make_ge_reader(const ReadContext& context) {
  return ge::make_reader(context.space, context.handle, context.listeners);
}

}  // namespace

const Format& ge_format() {
  static constexpr auto basic = std::to_array<std::string_view>({"trace", "summary", "opstat"});
  static constexpr Format format{
      .name = "ge", .find = find_ge_inputs, .make_reader = make_ge_reader, .basic_reporters = basic};
  return format;
}

Input log_input(const fs::path& path) {
  return {.format = &ge_format(),
          .path = path,
          .files = {path},
          .stem = path == "-" ? "stdin" : stem_of(path),
          .default_output = path.parent_path()};
}

}  // namespace ada
