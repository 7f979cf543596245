#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "grammars/common/json_document.hpp"
#include "pipeline/formats/steps/search.hpp"
#include "pipeline/sources/decompressing_source.hpp"
#include "sinks/steps/step_sink.hpp"
#include "stages/steps/problems.hpp"
#include "stages/steps/reader.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view task_prefix = "Framework.host.vm.task_desc_info";
constexpr std::string_view point_prefix = "Framework.host.vm.point";

// Hands over whole lines of the slices' text, of which a line may span two.
void read_lines(const std::vector<fs::path>& slices, const std::function<void(std::string_view)>& use) {
  std::string text;
  std::vector<char> buffer(64 << 10);
  for (const fs::path& slice : slices) {
    FileSource file(slice);
    DecompressingSource source(file);
    for (std::optional<std::size_t> count; (count = source.read(buffer)) != 0;) {
      text.append(buffer.data(), count.value_or(0));
      const std::size_t whole = text.rfind('\n') + 1;
      use(std::string_view(text).substr(0, whole));
      limits::row_length.check(text.erase(0, whole).size());
    }
  }
  use(text);
}

void read_job_files(const fs::path& slice, step::ReaderSetup& setup) {
  read_lines(step::companions_of(slice, task_prefix), [&](std::string_view lines) {
    setup.skips_first_step = setup.skips_first_step || step::sets_up_data_queue(lines);
  });
  step::PointNames& names = setup.point_names;
  read_lines(step::companions_of(slice, point_prefix), [&](std::string_view lines) {
    setup.problems.add(step::problems::damaged_point_names, 0, step::parse_points(lines, names));
  });
  if (names.contains(1)) setup.origin.first_forward_op = names[1];
  if (names.contains(2)) setup.origin.last_backward_op = names[2];
}

std::array<fs::path, 2> point_info_files(const fs::path& table) {
  const fs::path folder = table.parent_path();
  return {folder / fmt::format("step_trace_point_info_{}.json", step::device_of(table)),
          folder / "step_trace_point_info.json"};
}

void read_point_info(const fs::path& table, step::ReaderSetup& setup) {
  for (const fs::path& file : point_info_files(table)) {
    if (std::error_code absent; !fs::is_regular_file(file, absent)) continue;
    try {
      const nlohmann::ordered_json info = parse_json(read_whole_file(file, largest_json));
      const auto name = [&](const char* key) {
        return info.contains(key) && info[key].is_string() ? info[key].get<std::string>() : "";
      };
      setup.origin.first_forward_op = name("fp_start");
      setup.origin.last_backward_op = name("bp_end");
    } catch (const Error&) {
      setup.problems.add(step::problems::damaged_point_names, 0);
    }
    return;
  }
}

void list_step_side_files(const Input& input, const FileVisitor& visit) {
  const fs::path& file = input.files.front();
  if (!step::is_slice(file)) {
    std::ranges::for_each(point_info_files(file), visit);
    return;
  }
  for (const std::string_view prefix : {task_prefix, point_prefix})
    std::ranges::for_each(step::companions_of(file, prefix), visit);
}

std::unique_ptr<Reader> make_step_reader(const ReadContext& context) {
  const fs::path& file = context.input.files.front();
  step::ReaderSetup setup{.origin = {.device = step::device_of(file), .is_raw = step::is_slice(file)},
                          .is_filtered = context.options.filter != FilterOptions{},
                          .layout = context.options.step_layout};
  if (setup.origin.is_raw) {
    read_job_files(file, setup);
  } else {
    read_point_info(file, setup);
  }
  return step::make_reader(context.space, context.handle, std::move(setup));
}

}  // namespace

const Format& step::format() {
  static constexpr auto own = std::to_array<Reporter>({{.name = "step-trace", .make = make_sink}});
  static constexpr auto basic = std::to_array<std::string_view>({"step-trace", "trace"});
  static constexpr Format description{.name = "step-trace",
                                      .find = step::find_inputs,
                                      .make_reader = make_step_reader,
                                      .own_reporters = own,
                                      .basic_reporters = basic,
                                      .list_side_files = list_step_side_files,
                                      .shares_folder = true};
  return description;
}

}  // namespace ada
