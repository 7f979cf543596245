#include "stages/device/reader.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "stages/device/analysis.hpp"
#include "stages/timeline/timeline_builder.hpp"

namespace ada {
namespace {

constexpr ProblemKind unusable_file{
    "unusable_file", "a file of the capture is not what its name says, so its answers are missing"};

// Gives each file to its importer.
class DeviceReader : public Reader {
 public:
  DeviceReader(DeviceReadOptions options, SortSpace& space, RecordingHandler handle)
      : handle_(std::move(handle)),
        analysis_(std::make_shared<DeviceAnalysis>(std::move(options), space)),
        recording_(space, analysis_->index.catalog),
        timeline_(space),
        target_{space,
                analysis_->options.details,
                recording_,
                analysis_->options.facts,
                analysis_->index,
                analysis_->store,
                timeline_,
                analysis_->memory} {
    recording_.analysis = analysis_;
    recording_.device_work = analysis_->work;
    timeline_.is_mark = [this](std::string_view name) { return analysis_->is_mark(name); };
  }

  [[nodiscard]] std::vector<std::filesystem::path> files_to_read(
      const std::vector<std::filesystem::path>& /*found*/) const override {
    std::vector<std::filesystem::path> paths;
    for (const ProfileFile& file : analysis_->options.files) paths.push_back(file.path);
    return paths;
  }

  void begin_file(const std::filesystem::path& path) override {
    const ProfileFile* next = &analysis_->options.files.at(files_begun_++);
    end_file();
    if (importer_ && file_->make_importer != next->make_importer) finish_importer();
    file_ = next;
    has_table_ = has_table_ || file_->content == ProfileFile::Content::tasks;
    if (!importer_) importer_ = file_->make_importer(target_);
    importer_->begin_file(path);
  }

  [[nodiscard]] bool plans_batches() const override { return importer_->plans_batches(); }
  bool plan(Batch& batch) override { return importer_->plan(batch); }

  Cut cut(std::string_view pending, Flow flow) override { return importer_->cut(pending, flow); }
  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return importer_->make_batch(); }
  void parse(Block block, Batch& batch) const override { importer_->parse(block, batch); }
  void take(Batch& batch) override { importer_->take(batch); }

  void finish() override {
    end_file();
    if (importer_) finish_importer();
    const DeviceReadOptions& options = analysis_->options;
    analysis_->timeline = build_tasks_and_timeline(target_, has_table_, has_timeline_,
                                                   needs_task_list() ? &analysis_->tasks : nullptr);
    add_timeline_problems();
    analysis_->index.finish();
    if (options.add_pauses) options.add_pauses(target_, analysis_->unplaced_pauses);
    choose_steps(analysis_->find_iterations(), *analysis_, recording_);
    if (recording_.timeline) show_host();
    analysis_->index.catalog->details.end_interning();
    handle_(recording_);
  }

 private:
  // A run that wants only a table's op statistics does without the model and the booking. A job still needs
  // its exchanges.
  [[nodiscard]] bool needs_task_list() const {
    const DeviceReadOptions& options = analysis_->options;
    return has_timeline_ || options.details.shapes || options.filter != FilterOptions() ||
           options.iteration_at || !analysis_->exchange_types().empty();
  }

  // A damaged timeline has lost no kernel if they still add up to the vendor's own sum.
  void add_timeline_problems() {
    const TimelineAnalysis* timeline = analysis_->timeline.get();
    const bool has_all_kernels =
        timeline != nullptr && timeline->tasks.vendors_computing > 0 &&
        std::abs(timeline->tasks.computing - timeline->tasks.vendors_computing) < microsecond;
    for (Problem problem : (recording_.timeline ? recording_.timeline : timeline_.recording)->problems) {
      if (has_all_kernels && problem.loss == Loss::both) problem.loss = Loss::host;
      recording_.problems.add(problem);
    }
  }

  void end_file() {
    if (!importer_) return;
    importer_->end_file();
    if (const auto refusal = std::exchange(importer_->refusal, std::nullopt)) do_without(*refusal);
  }

  void finish_importer() {
    const std::unique_ptr<Importer> importer = std::move(importer_);
    importer->finish();
    const bool has_refused = std::exchange(has_refused_, false);
    if (file_->content != ProfileFile::Content::timeline) return;
    has_timeline_ = !importer->refusal && timeline_.recording->records > 0;
    if (has_timeline_ || has_refused) return;
    do_without(importer->refusal.value_or(
        ContentError("the timeline has no whole span",
                     "Check that this is the profiler's file, and that its export finished.")));
  }

  // A bad file beside a table of tasks must not cost the answers that the table gives.
  void do_without(const ContentError& refusal) {
    if (!has_table_ && file_->content != ProfileFile::Content::memory) throw refusal;
    has_refused_ = true;
    recording_.problems.add(unusable_file, 0);
    recording_.warnings.push_back(
        fmt::format("{} is left out: {}", file_->path.filename().string(), refusal.what()));
  }

  // --from and --to count from the first kernel, whichever side is shown.
  void show_host() {
    recording_.origin =
        (recording_.spans.size() > 0 ? recording_ : *recording_.timeline).spans.earliest_start();
    const Side side = analysis_->options.filter.side.value_or(Side::device);
    if (side != Side::device) add_host_spans(recording_, *analysis_->timeline, analysis_->index);
    analysis_->index.catalog->ranks_device = side != Side::host;
  }

  RecordingHandler handle_;
  std::shared_ptr<DeviceAnalysis> analysis_;
  Recording recording_;
  TimelineRecords timeline_;
  ImportTarget target_;
  const ProfileFile* file_ = nullptr;  // the latest
  std::size_t files_begun_ = 0;
  std::unique_ptr<Importer> importer_;
  bool has_refused_ = false;  // a file of that importer
  bool has_table_ = false;
  bool has_timeline_ = false;
};

}  // namespace

std::unique_ptr<Reader> make_device_reader(DeviceReadOptions options, SortSpace& space,
                                           RecordingHandler handle) {
  return std::make_unique<DeviceReader>(std::move(options), space, std::move(handle));
}

}  // namespace ada
