#include "pipeline/formats/capture/job_files.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <optional>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/common/json_document.hpp"
#include "pipeline/sources/compressed_names.hpp"
#include "pipeline/sources/decompressing_source.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind damaged_job_file{
    "damaged_job_files", "files of the vendor's analysis could be read only in part. A warning names each."};

void for_each_piece(const std::filesystem::path& path, const std::function<void(std::string_view)>& take) {
  FileSource file(path);
  DecompressingSource source(file);
  std::string buffer(64 << 10, '\0');
  while (const std::size_t size = source.read(buffer).value_or(0)) take({buffer.data(), size});
}

std::string whole_text_of(const std::filesystem::path& path, const Limit& length) {
  std::string text;
  for_each_piece(path, [&](std::string_view piece) { length.check((text += piece).size()); });
  return text;
}

JobFacts::Group parallel_group(const std::string& name, const nlohmann::ordered_json& info) {
  JobFacts::Group group{.id = communication::group_id(name)};
  if (const auto role = info.find("group_name"); role != info.end() && role->is_string()) group.role = *role;
  const auto is_rank = [](const auto& rank) {
    return rank.is_number_unsigned() && rank < limits::job_ranks.most;
  };
  if (const auto ranks = info.find("global_ranks");
      ranks != info.end() && ranks->is_array() && std::all_of(ranks->begin(), ranks->end(), is_rank))
    ranks->get_to(group.members);
  return group;
}

class JobFileReader {
 public:
  JobFileReader(std::filesystem::path capture, const FilterOptions& filter, const Budget& budget,
                Recording& recording)
      : capture_(std::move(capture)),
        temp_dir_(budget.temp_dir),
        recording_(recording),
        has_tasks_(recording.spans.size() > 0),
        records_(*recording.device_work, has_tasks_, filter, budget) {
    recording.device_work->job.ignores_filter =
        !has_tasks_ && (filter.selects_spans() || filter.has_window());
    if (recording.device_work->job.ignores_filter)
      recording.warnings.emplace_back(
          "it has only totals, so only --step can filter it. Its figures are not filtered, and a job skips "
          "it.");
  }

  void run() {
    read("profiler_metadata.json", &JobFileReader::read_metadata);
    const bool has_text = read("communication.json", &JobFileReader::read_ops);
    const bool has_matrix = read("communication_matrix.json", &JobFileReader::read_matrix);
    const bool has_steps = records_.wants_steps() && read("step_trace_time.csv", &JobFileReader::read_steps);
    if (!has_text && !has_matrix && !has_steps) read("analysis.db", &JobFileReader::read_database);
    records_.finish();
  }

 private:
  using Path = std::filesystem::path;

  [[nodiscard]] std::optional<Path> find(const std::string& name) const {
    for (const Path& folder : {capture_ / export_folders[0], capture_}) {
      for (const char* ending : readable_endings) {
        if (std::error_code absent; std::filesystem::is_regular_file(folder / (name + ending), absent))
          return folder / (name + ending);
      }
    }
    return std::nullopt;
  }

  // Whether there is such a file. What comes before a fault in it still counts.
  bool read(const std::string& name, void (JobFileReader::*read_file)(const Path&)) {
    const std::optional<Path> path = find(name);
    if (!path) return false;
    skipped_ = 0;
    try {
      (this->*read_file)(*path);
      if (skipped_ > 0) {
        warn(fmt::format("{}: left out for a missing or impossible figure: {}", path->string(),
                         counted(skipped_, "row")));
      }
    } catch (const Error& error) {
      warn(fmt::format("{} is ignored from its fault on: {}", path->string(), error.what()));
      recording_.is_cut = recording_.is_cut || !has_tasks_;
    }
    return true;
  }

  void warn(std::string warning) {
    recording_.warnings.push_back(std::move(warning));
    recording_.problems.add(damaged_job_file, 0);
  }

  static void scan(const Path& path, const std::function<void(const communication::Entry&)>& take) {
    communication::EntryScanner scanner(take);
    for_each_piece(path, [&](std::string_view piece) { scanner.feed(piece); });
    scanner.finish();
  }

  void read_metadata(const Path& path) {
    constexpr Limit length{std::size_t{4} << 20, "bytes in profiler_metadata.json"};
    const nlohmann::ordered_json metadata = parse_json(whole_text_of(path, length));
    const auto read_size = [&](const char* pointer, auto& size) {
      const nlohmann::ordered_json::json_pointer place(pointer);
      if (metadata.contains(place) && metadata[place].is_number_unsigned() &&
          metadata[place] <= limits::job_ranks.most)
        size = metadata[place].template get<std::int64_t>();
    };
    JobFacts& job = recording_.device_work->job;
    read_size("/distributed_args/world_size", job.world_size);
    read_size("/world_size", job.world_size);
    read_size("/distributed_args/pipeline_model_parallel_size", job.pipeline_size);
    if (const auto variables = metadata.find("ENV_VARIABLES");
        variables != metadata.end() && variables->is_object()) {
      for (const auto& variable : variables->items()) {
        if (const auto* value = variable.value().get_ptr<const std::string*>())
          recording_.device_work->setup[variable.key()] = value->empty() ? "not set" : *value;
      }
    }
    if (const auto groups = metadata.find("parallel_group_info");
        groups != metadata.end() && groups->is_object()) {
      for (const auto& group : groups->items())
        records_.add_group(parallel_group(group.key(), group.value()));
    }
  }

  void read_ops(const Path& path) {
    scan(path, [this](const communication::Entry& entry) {
      if (communication::is_sum_of_ops(entry.name)) return;
      const std::optional<communication::OpTime> time = parser_.op_time(entry.body);
      if (time) records_.add_op(entry.step, entry.name, entry.group, *time);
      if (!time) ++skipped_;
    });
  }

  void read_matrix(const Path& path) {
    scan(path, [this](const communication::Entry& entry) {
      if (!communication::is_total_of_type(entry.name)) return;
      const auto transfers = parser_.transfers(entry.body);
      if (!transfers) {
        ++skipped_;
        return;
      }
      for (const communication::Transfer& one : *transfers)
        records_.add_transfer(entry.step, entry.group, one);
    });
  }

  void read_steps(const Path& path) {
    constexpr Limit length{std::size_t{16} << 20, "bytes in step_trace_time.csv"};
    for (const VendorStep& step : parse_step_times(whole_text_of(path, length))) records_.add_step(step);
  }

  void read_database(const Path& path) { skipped_ = read_analysis_database(path, temp_dir_, records_); }

  Path capture_;
  Path temp_dir_;
  Recording& recording_;
  bool has_tasks_;
  JobRecords records_;
  communication::BodyParser parser_;
  std::int64_t skipped_ = 0;  // rows of the file that is being read
};

}  // namespace

void add_job_files(const std::filesystem::path& capture, const FilterOptions& filter, const Budget& budget,
                   Recording& recording) {
  if (!capture.empty()) JobFileReader(capture, filter, budget, recording).run();
}

}  // namespace ada::capture
