#include "pipeline/formats/format.hpp"

#include <array>

#include "grammars/cpu_ops/calls.hpp"
#include "pipeline/discovery/mindspore_files.hpp"
#include "pipeline/discovery/paths.hpp"
#include "sinks/cpu_ops/cpu_op_sink.hpp"
#include "sinks/output/report_files.hpp"
#include "stages/cpu_ops/reader.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name_prefix = "cpu_op_execute_timestamp_";

std::optional<std::string> id_in_name(const fs::path& file) {
  return mindspore::name_between(file, name_prefix, ".txt");
}

// A renamed file goes by its stem.
std::string id_of(const fs::path& file) { return id_in_name(file).value_or(file.stem()); }

Input input_of(const fs::path& file) {
  return {.format = &cpu_op::format(),
          .path = file,
          .files = {file},
          .stem = "cpu_op_" + id_of(file),
          .default_output = own_folder_in(file.parent_path()),
          .rank = mindspore::number_in(id_of(file)),
          .owns_folder = mindspore::is_own_folder(file.parent_path())};
}

std::vector<Input> find_cpu_op_inputs(const fs::path& path) {
  std::error_code reported_on_reading;
  if (!fs::is_directory(path, reported_on_reading)) {
    if (!id_in_name(path) && !cpu_op::begins_with_operator(beginning_of(path))) return {};
    return {input_of(path)};
  }
  std::vector<Input> inputs;
  for (const fs::path& file : mindspore::files_below(path, {name_prefix})) {
    // A compressed copy sorts right after its original.
    const bool is_copy = !inputs.empty() && inputs.back().path == file.parent_path() / file.stem();
    if (id_in_name(file) && !is_copy) inputs.push_back(input_of(file));
  }
  return inputs;
}

std::unique_ptr<Reader> make_cpu_op_reader(const ReadContext& context) {
  return cpu_op::make_reader(context.space, context.handle, id_of(context.input.files.front()));
}

}  // namespace

const Format& cpu_op::format() {
  static constexpr auto own = std::to_array<Reporter>({{.name = "cpu-ops", .make = make_sink}});
  static constexpr auto basic = std::to_array<std::string_view>({"cpu-ops", "trace"});
  static constexpr Format description{.name = "cpu-ops",
                                      .find = find_cpu_op_inputs,
                                      .make_reader = make_cpu_op_reader,
                                      .own_reporters = own,
                                      .basic_reporters = basic,
                                      .shares_folder = true};
  return description;
}

}  // namespace ada
