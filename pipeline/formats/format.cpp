#include "pipeline/formats/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/model/error.hpp"
#include "pipeline/sources/compressed_names.hpp"
#include "pipeline/sources/decompressing_source.hpp"
#include "sinks/reporters.hpp"

namespace ada {
namespace {

template <class Range>
bool holds(const Range& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// A server's front end writes such a trace beside its workers' captures. It is no rank of their job.
void skip_host_only_traces(std::vector<Input>& inputs) {
  const auto host_only = std::ranges::stable_partition(inputs, std::logical_not(), &Input::is_host_only);
  if (host_only.size() == inputs.size()) return;
  for (const Input& input : host_only) inputs.front().skipped.push_back(input.path);
  inputs.erase(host_only.begin(), host_only.end());
}

// Where a file has one role in an input, its compressed twin is not read. It may not be a copy, though.
void warn_of_unread_versions(std::vector<Input>& inputs) {
  std::set<std::string> paths;
  for (const Input& input : inputs) paths.insert(input.path);
  for (Input& input : inputs) {
    for (const std::filesystem::path& file : input.files) {
      for (const char* ending : std::span(readable_endings).subspan(1)) {
        const std::string twin = file.native() + ending;
        std::error_code means_no;
        if (!std::filesystem::exists(twin, means_no) || paths.contains(twin) ||
            std::ranges::count(input.files, std::filesystem::path(twin)) > 0 || is_compressed_copy(twin))
          continue;
        input.warnings.push_back(fmt::format("{} is not read. It differs from {}, which is read instead",
                                             twin, file.filename().string()));
      }
    }
  }
}

}  // namespace

std::span<const Format* const> formats() {
#define FORMAT(space) &space::format(),
  static const std::array all{
#include "pipeline/formats/formats.def"
  };
#undef FORMAT
  return all;
}

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), name, &Format::name);
  if (found == formats().end())
    throw Error(fmt::format("there is no format called {}", name), "Upgrade ada-pa.");
  return **found;
}

// A number is no extension: workerlog.0 and workerlog.1 must not share their reports.
Input log_input(const std::filesystem::path& path) {
  const std::filesystem::path name = uncompressed_name(path);
  const std::string extension = name.extension();
  const bool is_number =
      extension.size() > 1 && extension.find_first_not_of("0123456789", 1) == std::string::npos;
  const std::string stem = is_number ? name : name.stem();
  return {.format = formats().back(),
          .path = path,
          .files = {path},
          .stem = path == "-" ? "stdin" : stem,
          .default_output = path.parent_path(),
          .is_guess = true};
}

std::vector<Input> find_inputs(const std::filesystem::path& path) {
  if (path == "-") return {log_input(path)};
  std::vector<Input> inputs;
  std::error_code reported_on_reading;
  const bool is_folder = std::filesystem::is_directory(path, reported_on_reading);
  for (const Format* format : formats().first(formats().size() - 1)) {
    if (is_folder || inputs.empty()) std::ranges::move(format->find(path), std::back_inserter(inputs));
  }
  if (is_folder) {
    skip_host_only_traces(inputs);
    warn_of_unread_versions(inputs);
  }
  return inputs.empty() ? formats().back()->find(path) : inputs;
}

std::vector<std::string> reporter_names() {
  std::vector<std::string> names{"basic", "none"};
  for (const Reporter& reporter : common_reporters()) names.emplace_back(reporter.name);
  for (const Format* format : formats()) {
    for (const Reporter& reporter : format->own_reporters) {
      if (!holds(names, reporter.name)) names.emplace_back(reporter.name);
    }
  }
  return names;
}

std::vector<const Reporter*> choose_reporters(const Format& format, std::span<const std::string> names) {
  const auto is_basic = [&](std::string_view name) { return holds(format.basic_reporters, name); };
  const bool all_basic =
      holds(names, "basic") || (!holds(names, "none") && std::ranges::none_of(names, is_basic));
  std::vector<const Reporter*> chosen;
  for (const auto table : {format.own_reporters, common_reporters()}) {
    for (const Reporter& reporter : table) {
      if (holds(names, reporter.name) || (all_basic && is_basic(reporter.name))) chosen.push_back(&reporter);
    }
  }
  return chosen;
}

}  // namespace ada
