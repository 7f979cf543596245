#include "stages/capture/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/model/error.hpp"
#include "stages/capture/database_importer.hpp"
#include "stages/capture/json_importer.hpp"
#include "stages/capture/memory_importer.hpp"
#include "stages/capture/step_choice.hpp"
#include "stages/capture/table_importer.hpp"
#include "stages/capture/timeline_builder.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind unusable_file{
    "unusable_file", "a file of the capture is not what its name says, so its answers are missing"};

// Gives each file to the importer of its kind.
class CaptureReader : public Reader {
 public:
  CaptureReader(ReadOptions options, SortSpace& space, DumpHandler handle)
      : space_(space),
        handle_(std::move(handle)),
        analysis_(std::make_shared<CaptureAnalysis>(std::move(options), space.budget())),
        dump_(space, index().catalog),
        kernels_(space, dump_, index()) {
    dump_.analysis = analysis_;
    dump_.device_work = analysis_->work;
  }

  bool wants_file(const std::filesystem::path& path) override {
    return std::ranges::count(options().files, path, &CaptureFile::path) > 0;
  }

  void begin_file(const std::filesystem::path& path) override {
    const FileKind kind = std::ranges::find(options().files, path, &CaptureFile::path)->kind;
    end_file();
    if (importer_ && file_.kind != kind) finish_importer();
    file_ = {path, kind};
    if (!importer_) importer_ = make_importer(kind);
    importer_->begin_file(path);
  }

  [[nodiscard]] bool fetches_rows() const override { return importer_->fetches_rows(); }
  std::optional<std::string> next_rows() override { return importer_->next_rows(); }

  Cut cut(std::string_view pending, Flow flow) override { return importer_->cut(pending, flow); }
  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return importer_->make_batch(); }
  void parse(Block block, Batch& batch) const override { importer_->parse(block, batch); }
  void take(Batch& batch) override { importer_->take(batch); }

  void finish() override {
    end_file();
    if (importer_) finish_importer();
    finish_timeline();
    analysis_->collectives.emplace(kernels_.finish());
    add_pauses();
    choose_steps(kernels_, *analysis_, dump_);
    if (dump_.timeline) show_host();
    handle_(dump_);
  }

 private:
  [[nodiscard]] const ReadOptions& options() const { return analysis_->options; }
  Index& index() { return analysis_->index; }

  std::unique_ptr<Importer> make_importer(FileKind kind) {
    const Needs& needs = options().needs;
    if (kind == FileKind::memory_table) return make_memory_importer(dump_, analysis_->memory);
    if (kind == FileKind::kernel_table) {
      has_table_ = true;
      return make_table_importer(needs, dump_, index(), kernels_);
    }
    TimelineEvents& events = timeline_.emplace(space_).events();
    timeline_path_ = file_.path;
    if (kind == FileKind::json_timeline)
      return make_json_importer({needs.arguments, needs.links_and_counters}, dump_, events);
    return make_database_importer(needs.arguments, space_.budget(), dump_, events, analysis_->memory);
  }

  void end_file() {
    if (!importer_) return;
    importer_->end_file();
    if (importer_->refusal) do_without(file_.path, *importer_->refusal, file_.kind == FileKind::memory_table);
    has_refused_timeline_ |= importer_->refusal && file_.kind != FileKind::memory_table;
    importer_->refusal.reset();
  }

  void finish_importer() { std::exchange(importer_, nullptr)->finish(); }

  void finish_timeline() {
    if (!timeline_) return;
    const std::optional<ContentError> refusal =
        timeline_->finish(dump_, *analysis_, has_table_ ? nullptr : &kernels_);
    if (refusal && (!has_table_ || !has_refused_timeline_)) do_without(timeline_path_, *refusal, false);
    timeline_.reset();
  }

  // A bad file beside a kernel table must not cost the answers that the table gives.
  void do_without(const std::filesystem::path& path, const ContentError& refusal, bool is_optional) {
    if (!has_table_ && !is_optional) throw refusal;
    dump_.problems.add(unusable_file, 0);
    dump_.warnings.push_back(fmt::format("{} is left out: {}", path.filename().string(), refusal.what()));
  }

  // --from and --to count from the first kernel, whichever side is shown.
  void show_host() {
    dump_.origin = (dump_.spans.size() > 0 ? dump_ : *dump_.timeline).spans.earliest_start();
    const Side side = options().filter.side.value_or(Side::device);
    if (side != Side::device) add_host_spans(dump_, *analysis_);
    index().catalog->ranks_device = side != Side::host;
  }

  void add_pauses() {
    const Surroundings& around = options().surroundings;
    if (around.gc_record.empty()) return;
    // A misplaced pause must not move the start that --from and --to count from.
    const bool is_rough = around.clock.alignment == gc::Alignment::rough;
    const bool are_placed = around.clock.alignment != gc::Alignment::none &&
                            !(is_rough && (options().filter.has_window() || options().filter.steps));
    Catalog& catalog = *index().catalog;
    const NameId op = catalog.ops.intern("Python GC");
    const KindId kind = index().add_host_kind(
        {.op = op, .owner = op, .event = catalog.add_event("GC", [](auto) { return EventTraits{}; })});
    const std::string process = is_rough ? "Python GC (rough clock)" : "Python GC";
    std::map<std::int64_t, PlaceId> places;
    gc::read_pauses(
        around.gc_record, around.clock, options().gc_threshold, dump_.problems, [&](const gc::Pause& pause) {
          ++dump_.records;
          if (!are_placed) {
            analysis_->unplaced_pauses.push_back({pause.start, pause.end, kind, 0});
            return;
          }
          const auto [place, is_new] = places.try_emplace(pause.pid);
          if (is_new)
            place->second =
                index().add_host_place({.process = process,
                                        .thread = pause.pid,
                                        .title = fmt::format("{}, process {}", process, pause.pid),
                                        .nests = false});
          dump_.spans.add({pause.start, pause.end, kind, place->second});
        });
  }

  SortSpace& space_;
  DumpHandler handle_;
  std::shared_ptr<CaptureAnalysis> analysis_;
  Dump dump_;
  Kernels kernels_;
  std::optional<TimelineBuilder> timeline_;
  std::filesystem::path timeline_path_;
  bool has_table_ = false;
  bool has_refused_timeline_ = false;
  CaptureFile file_{};  // the latest
  std::unique_ptr<Importer> importer_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(ReadOptions options, SortSpace& space, DumpHandler handle) {
  return std::make_unique<CaptureReader>(std::move(options), space, std::move(handle));
}

}  // namespace ada::capture
