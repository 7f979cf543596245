#include "pipeline/formats/capture/job_files.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "grammars/common/json_document.hpp"
#include "stages/reduce/device_work.hpp"

namespace ada::capture {

void add_job_files(const std::filesystem::path& capture, const FilterOptions& /*filter*/,
                   const Budget& /*budget*/, Dump& dump) {
  const std::filesystem::path path = capture / "profiler_metadata.json";
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return;
  try {
    const auto metadata = parse_json(read_whole_file(path, largest_json));
    const nlohmann::ordered_json::json_pointer size("/distributed_args/world_size");
    if (metadata.contains(size) && metadata[size].is_number_integer())
      dump.device_work->job.world_size = metadata[size];
  } catch (const Error& error) {
    dump.warnings.push_back(fmt::format("{} is ignored: {}", path.string(), error.what()));
  }
}

}  // namespace ada::capture
