#include "pipeline/formats/capture/job_files.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <optional>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "grammars/common/json_document.hpp"
#include "pipeline/formats/capture/job_database.hpp"
#include "pipeline/sources/decompressing_source.hpp"
#include "stages/capture/job_records.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind damaged_job_file{
    "damaged_job_files",
    "files of the vendor's analysis that could be read only in part; a warning names each"};

void for_each_piece(const std::filesystem::path& path, const std::function<void(std::string_view)>& take) {
  FileSource file(path);
  DecompressingSource source(file);
  std::string buffer(64 << 10, '\0');
  for (std::optional<std::size_t> size = source.read(buffer); size != 0; size = source.read(buffer)) {
    if (size) {
      take(std::string_view(buffer).substr(0, *size));
    } else {
      source.wait();
    }
  }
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
          "it has only totals, which no filter but --step can cut. Its figures are whole, and a job leaves "
          "it out");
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
    for (const Path& folder : {capture_ / "ASCEND_PROFILER_OUTPUT", capture_}) {
      for (const char* ending : {"", ".gz", ".zst"}) {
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
    refused_ = 0;
    try {
      (this->*read_file)(*path);
      if (refused_ > 0) {
        complain(fmt::format("{}: left out for a missing or impossible figure: {}", path->string(),
                             counted(refused_, "row")));
      }
    } catch (const Error& error) {
      complain(fmt::format("{} is ignored from its fault on: {}", path->string(), error.what()));
      recording_.is_cut = recording_.is_cut || !has_tasks_;
    }
    return true;
  }

  void complain(std::string warning) {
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
    using Pointer = nlohmann::ordered_json::json_pointer;
    const nlohmann::ordered_json metadata = parse_json(whole_text_of(path, length));
    for (const Pointer& size : {Pointer("/distributed_args/world_size"), Pointer("/world_size")}) {
      if (metadata.contains(size) && metadata[size].is_number_unsigned() &&
          metadata[size] <= limits::job_ranks.most)
        recording_.device_work->job.world_size = metadata[size].get<std::int64_t>();
    }
    if (const Pointer stages("/distributed_args/pipeline_model_parallel_size");
        metadata.contains(stages) && metadata[stages].is_number_unsigned() &&
        metadata[stages] <= limits::job_ranks.most)
      recording_.device_work->job.pipeline_size = metadata[stages].get<std::int64_t>();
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
      if (!time) ++refused_;
    });
  }

  void read_matrix(const Path& path) {
    scan(path, [this](const communication::Entry& entry) {
      if (!communication::is_total_of_type(entry.name)) return;
      const auto transfers = parser_.transfers(entry.body);
      if (!transfers) {
        ++refused_;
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

  void read_database(const Path& path) { refused_ = read_analysis_database(path, temp_dir_, records_); }

  Path capture_;
  Path temp_dir_;
  Recording& recording_;
  bool has_tasks_;
  JobRecords records_;
  communication::BodyParser parser_;
  std::int64_t refused_ = 0;  // rows of the file that is being read
};

}  // namespace

void add_job_files(const std::filesystem::path& capture, const FilterOptions& filter, const Budget& budget,
                   Recording& recording) {
  if (!capture.empty()) JobFileReader(capture, filter, budget, recording).run();
}

}  // namespace ada::capture
