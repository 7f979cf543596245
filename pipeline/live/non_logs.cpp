#include "pipeline/live/non_logs.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/text/text.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/format.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

Error not_a_log(const fs::path& path, std::string_view reason) {
  return Error(fmt::format("cannot follow {}: {}", path.string(), reason),
               "-f follows only GE logs. Read other profiles without -f, after they are complete.");
}

bool is_or_holds_profile(const fs::path& path) {
  try {
    return std::ranges::any_of(find_inputs(path), [](const Input& input) { return !input.is_guess; });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::optional<Error> refusal_of_file(const fs::path& file) {
  if (is_or_holds_profile(file)) return not_a_log(file, "it is a profiler's export, not a GE log");
  const std::string beginning = beginning_of(file);
  const std::size_t start = beginning.find_first_not_of('\0');
  if (start == std::string::npos || beginning.find("Profiler version") != std::string::npos)
    return std::nullopt;
  if (is_utf16(beginning)) {
    return Error(fmt::format("cannot follow {}: it is saved as UTF-16", file.string()),
                 "Save the job's output as UTF-8.");
  }
  static constexpr auto other_kinds =
      std::to_array<std::string_view>({".csv", ".db", ".html", ".json", ".pftrace", ".sqlite"});
  const std::string extension = boost::to_lower_copy(uncompressed_name(file).extension().string());
  if (std::ranges::find(other_kinds, extension) != other_kinds.end())
    return not_a_log(file, fmt::format("it is a {} file, not a GE log", extension));
  constexpr std::size_t header_length = 64;
  if (beginning.find('\0', start) < start + header_length)
    return not_a_log(file, "it is a binary file, not a GE log");
  return std::nullopt;
}

std::optional<Error> refusal_of_folder(const fs::path& folder) {
  if (!is_or_holds_profile(folder)) return std::nullopt;
  return not_a_log(folder, "it has a profiler's capture, but no GE log");
}

}  // namespace ada
