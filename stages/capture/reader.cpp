#include "stages/capture/reader.hpp"

#include <fmt/core.h>

#include <map>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "stages/capture/table_importer.hpp"

namespace ada::capture {
namespace {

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
    dump_.device_work = std::make_shared<DeviceWork>(space.budget());
  }

  void begin_file(const std::filesystem::path& path) override {
    if (importer_) importer_->end_file();
    const FileKind kind = options().files.at(files_begun_).kind;
    if (files_begun_ == 0 || options().files[files_begun_ - 1].kind != kind) {
      if (importer_) importer_->finish();
      importer_ = make_importer(kind);
    }
    ++files_begun_;
    importer_->begin_file(path);
  }

  Cut cut(std::string_view pending, Flow flow) override { return importer_->cut(pending, flow); }
  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return importer_->make_batch(); }
  void parse(Block block, Batch& batch) const override { importer_->parse(block, batch); }
  void take(Batch& batch) override { importer_->take(batch); }

  void finish() override {
    if (importer_) {
      importer_->end_file();
      importer_->finish();
      importer_.reset();
    }
    analysis_->collectives.emplace(kernels_.finish());
    add_pauses();
    choose_steps();
    handle_(dump_);
  }

 private:
  [[nodiscard]] const ReadOptions& options() const { return analysis_->options; }
  Index& index() { return analysis_->index; }

  std::unique_ptr<Importer> make_importer(FileKind /*kind*/) {
    return make_table_importer(options().needs, dump_, index(), kernels_);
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

  void choose_steps() {
    const std::map<std::int64_t, Window> steps = kernels_.step_extents();
    dump_.holds_first_calls =
        !options().surroundings.ran_before && (steps.empty() || steps.begin()->first <= 1);
    const std::optional<StepRange>& chosen = options().filter.steps;
    if (!chosen || steps.empty()) return;
    Window window{forever, 0};
    for (auto step = steps.lower_bound(chosen->first); step != steps.upper_bound(chosen->last); ++step)
      window = {std::min(window.from, step->second.from), std::max(window.to, step->second.to)};
    if (window.from == forever) {
      throw ContentError(
          "no step that --step names is in the capture",
          fmt::format("Its steps go from {} to {}.", steps.begin()->first, steps.rbegin()->first));
    }
    dump_.step_window = {window.from, saturating_add(window.to, 1)};
    dump_.holds_first_calls = dump_.holds_first_calls && chosen->holds(steps.begin()->first);
  }

  SortSpace& space_;
  DumpHandler handle_;
  std::shared_ptr<CaptureAnalysis> analysis_;
  Dump dump_;
  Kernels kernels_;
  std::size_t files_begun_ = 0;
  std::unique_ptr<Importer> importer_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(ReadOptions options, SortSpace& space, DumpHandler handle) {
  return std::make_unique<CaptureReader>(std::move(options), space, std::move(handle));
}

}  // namespace ada::capture
