#include "pipeline/formats/steps/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/model/error.hpp"
#include "grammars/steps/table.hpp"
#include "pipeline/discovery/mindspore_files.hpp"
#include "pipeline/discovery/paths.hpp"
#include "sinks/output/report_files.hpp"

namespace ada::step {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view slice_prefix = "training_trace";
constexpr std::string_view table_prefix = "step_trace_raw_";

struct Slice {
  int device;
  int number;
};

// From <anything>.<device>.slice_<number>.
std::optional<Slice> slice_of(const fs::path& file) {
  const fs::path name = uncompressed_name(file);
  const auto after = [](const fs::path& extension, std::string_view start) {
    const std::string_view text = extension.native();
    return text.starts_with(start) ? mindspore::number_in(text.substr(start.size())) : std::nullopt;
  };
  const std::optional<int> device = after(name.stem().extension(), ".");
  const std::optional<int> number = after(name.extension(), ".slice_");
  return device && number ? std::optional(Slice{*device, *number}) : std::nullopt;
}

// By device, then by number.
std::map<int, std::map<int, fs::path>> sorted_slices(const std::vector<fs::path>& files) {
  std::map<int, std::map<int, fs::path>> devices;
  for (const fs::path& file : files) {
    if (const std::optional<Slice> slice = slice_of(file))
      devices[slice->device].try_emplace(slice->number, file);
  }
  return devices;
}

fs::path job_of(const fs::path& slice) {
  const fs::path folder = slice.parent_path();
  return folder.filename() == "data" ? folder.parent_path() : folder;
}

std::optional<std::string> device_of_table(const fs::path& file) {
  return mindspore::name_between(file, table_prefix, "_detail_time.csv");
}

Input input_of(const fs::path& file, const fs::path& folder) {
  return {.format = &step::format(),
          .path = file,
          .stem = "step_trace_" + device_of(file),
          .default_output = own_folder_in(folder),
          .rank = mindspore::number_in(device_of(file)),
          .owns_folder = mindspore::is_own_folder(file.parent_path())};
}

Input table_input(const fs::path& file) {
  Input input = input_of(file, file.parent_path());
  input.files = {file};
  return input;
}

std::vector<Input> raw_inputs(const fs::path& folder) {
  const std::vector<fs::path> files = mindspore::job_files(folder, slice_prefix);
  std::vector<Input> inputs;
  for (const auto& [device, slices] : sorted_slices(files)) {
    const fs::path& first = slices.begin()->second;
    Input& input = inputs.emplace_back(input_of(first, folder));
    for (std::int64_t expected = 0; const auto& [number, file] : slices) {
      if (number != expected)
        input.warnings.push_back(
            fmt::format("slice_{} is missing, so the step around it may be wrong", expected));
      expected = std::int64_t{number} + 1;
      input.files.push_back(file);
    }
  }
  for (const fs::path& file : files) {
    if (inputs.empty() || slice_of(file)) continue;
    inputs.front().warnings.push_back(fmt::format(
        "{} is skipped, because its name does not end with .<device>.slice_<n>", file.filename().string()));
  }
  return inputs;
}

// MindSpore puts the table into the job's folder, beside it, or into a profiler/ within it.
bool is_table_of(const fs::path& table, const Input& input) {
  const fs::path folder = table.parent_path();
  const fs::path job = job_of(input.path);
  if (!is_slice(input.path)) return input.path == folder / table.stem();  // a compressed copy
  return device_of(input.path) == device_of(table) &&
         (folder == job || folder == job.parent_path() || folder == job / "profiler");
}

bool is_own_output(const fs::path& table) {
  const fs::path folder = table.parent_path();
  return folder.filename() == own_folder_in({}) ||
         Receipt(folder, table_input(table).stem).lists(table.filename());
}

std::vector<Input> inputs_in(const fs::path& root, bool takes_own_output) {
  const std::vector<fs::path> files = mindspore::files_below(root, {slice_prefix, table_prefix});
  std::set<fs::path> jobs;
  for (const fs::path& file : files) {
    // Reports stay within the folder that was named, even if that is called data.
    if (is_slice(file)) jobs.insert(file == root / file.filename() ? root : job_of(file));
  }
  std::vector<Input> inputs;
  for (const fs::path& job : jobs) std::ranges::move(raw_inputs(job), std::back_inserter(inputs));
  for (const fs::path& file : files) {
    if (!device_of_table(file) || (!takes_own_output && is_own_output(file))) continue;
    if (std::ranges::none_of(inputs, [&](const Input& input) { return is_table_of(file, input); }))
      inputs.push_back(table_input(file));
  }
  std::ranges::stable_sort(inputs, {}, &Input::rank);
  return inputs;
}

}  // namespace

std::vector<Input> find_inputs(const fs::path& path) {
  std::error_code reported_on_reading;
  if (fs::is_directory(path, reported_on_reading)) return inputs_in(path, false);
  if (is_slice(path) && fs::exists(path, reported_on_reading)) {
    // A slice may begin within a step, so it stands for all those of its device.
    std::vector<Input> inputs = raw_inputs(path.parent_path());
    std::erase_if(inputs, [&](const Input& input) { return device_of(input.path) != device_of(path); });
    return inputs;
  }
  if (device_of_table(path) || has_step_header(beginning_of(path))) return {table_input(path)};
  return {};
}

std::vector<Input> find_any_inputs(const fs::path& path) {
  std::vector<Input> inputs = step::find_inputs(path);
  if (!inputs.empty()) return inputs;
  std::error_code failure;
  const fs::directory_iterator listing(path, failure);
  if (path == "-" || failure == std::errc::not_a_directory) return {table_input(path)};
  if (failure == std::errc::no_such_file_or_directory) return {};
  if (failure) throw file_error("read", path, failure.value());
  inputs = inputs_in(path, true);
  return inputs.empty() ? inputs_in(own_folder_in(path), true) : inputs;
}

std::string device_of(const fs::path& file) {
  return is_slice(file) ? std::to_string(slice_of(file)->device)
                        : device_of_table(file).value_or(file.stem());
}

bool is_slice(const fs::path& file) {
  return file.filename().native().starts_with(slice_prefix) && slice_of(file);
}

std::vector<fs::path> companions_of(const fs::path& slice, std::string_view prefix) {
  const int device = slice_of(slice)->device;
  const std::string start = fmt::format("{}.{}.", prefix, device);
  const fs::path folder = slice.parent_path();
  std::error_code unreadable;
  const bool is_in_data = fs::canonical(folder / ".", unreadable).filename() == "data";
  auto devices = sorted_slices(mindspore::job_files(is_in_data ? folder / ".." : job_of(slice), start));
  std::vector<fs::path> files;
  for (const auto& [number, file] : devices[device]) files.push_back(file);
  return files;
}

}  // namespace ada::step
