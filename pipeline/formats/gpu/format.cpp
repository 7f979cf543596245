#include "pipeline/formats/format.hpp"

#include <algorithm>

#include "grammars/gpu/names.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/device_format.hpp"
#include "pipeline/sources/decompressing_source.hpp"
#include "sinks/device/table_sinks.hpp"
#include "sinks/output/report_files.hpp"
#include "stages/device/reader.hpp"
#include "stages/gpu/importer.hpp"

namespace ada::gpu {
namespace {

namespace fs = std::filesystem;

// Keys of any size may stand before the events, so a file that the user names is searched for those.
bool has_late_events(const fs::path& path) {
  constexpr std::size_t piece = 64 << 10;
  constexpr std::size_t most_pieces = 1024;
  try {
    FileSource file(path);
    DecompressingSource source(file);
    std::string text;
    for (std::size_t count = 0; count < most_pieces; ++count) {
      const bool had_key = text.find(R"("traceEvents")") != std::string::npos;
      text.erase(0, text.size() - std::min(text.size(), piece));
      const std::size_t kept = text.size();
      text.resize(kept + piece);
      text.resize(kept + source.read(std::span(text).subspan(kept)).value_or(0));
      if (had_key || text.size() == kept) return had_key && begins_trace(R"({")" + text) == true;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading it as an input gives the message
  }
  return false;
}

bool is_gpu_trace(const fs::path& file, bool is_named) {
  const std::string head = beginning_of(file);
  if (begins_trace(head) == true) return true;
  const std::string start = head.substr(0, 16);
  return is_named && start.find('{') < start.find('[') && uncompressed_name(file).extension() == ".json" &&
         has_late_events(file);
}

// PyTorch lists no device on a machine without a GPU. vLLM's front end records only the CPU on any machine.
bool is_host_only_trace(const fs::path& file) {
  std::string head = beginning_of(file);
  std::erase_if(head, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\r'; });
  return head.find(R"("deviceProperties":[])") != std::string::npos ||
         file.filename().native().find(".async_llm.") != std::string::npos;
}

Input input_of_trace(const fs::path& file) {
  fs::path stem = uncompressed_name(file);
  for (const char* ending : {".json", ".trace", ".pt"}) {
    if (stem.extension() == ending) stem = stem.stem();
  }
  return {.format = &format(),
          .path = file,
          .files = {file},
          .stem = stem,
          .default_output = own_folder_in(file.parent_path()) / stem,
          .is_host_only = is_host_only_trace(file)};
}

std::vector<Input> find_traces(const fs::path& path) {
  std::vector<Input> inputs;
  if (std::error_code means_no; !fs::is_directory(path, means_no)) {
    if (is_gpu_trace(path, true)) inputs.push_back(input_of_trace(path));
    return inputs;
  }
  walk_folders(path, [&](FolderListing& folder) {
    for (const fs::path& file : folder.files) {
      if (uncompressed_name(file).extension() == ".json" && is_gpu_trace(file, false) &&
          !is_compressed_copy(file))
        inputs.push_back(input_of_trace(file));
    }
  });
  return inputs;
}

std::unique_ptr<Reader> make_trace_reader(const ReadContext& context) {
  if (context.options.skips_timeline)
    throw ContentError("a GPU's trace is only a timeline, and --no-timeline leaves nothing to read",
                       "Leave that flag out.");
  DeviceReadOptions options = device_read_options(context, producer());
  options.files = {{context.input.path, ProfileFile::Content::timeline, make_trace_importer}};
  return make_device_reader(std::move(options), context.space, context.handle);
}

}  // namespace

const Format& format() {
  static const Format description{.name = "gpu-trace",
                                  .find = find_traces,
                                  .make_reader = make_trace_reader,
                                  .own_reporters = device_reporters(),
                                  .basic_reporters = device_reporter_names(),
                                  .begins_stream = begins_trace,
                                  .has_fixed_report_names = true};
  return description;
}

}  // namespace ada::gpu
