#include <fmt/core.h>

#include <map>

#include "core/io/background_job.hpp"
#include "core/model/limits.hpp"
#include "stages/capture/importers.hpp"
#include "stages/capture/raw/aicpu_join.hpp"
#include "stages/capture/raw/torch_join.hpp"

namespace ada::capture::raw {
namespace {

// Of two records that agree in all but their time, the first starts a call and the second ends it.
void pair_call_edges(Sorted<CallEdge> edges, Sorted<Call>& calls, Problems& problems) {
  boost::unordered_flat_map<std::tuple<Level, TextId, std::uint32_t, std::uint32_t, Hash>, Nanos> starts;
  edges.finish();
  for (auto edge = edges.cursor(); edge; edge.advance()) {
    Call call = edge->call;
    const auto [start, is_new] =
        starts.try_emplace({call.level, call.name, call.thread, edge->request, edge->item}, call.start);
    limits::open_spans.check(starts.size());
    if (is_new) continue;
    call.start = start->second;
    calls.add(call);
    starts.erase(start);
  }
  // The request 0xFFFF marks an instant, which has no second record.
  const auto is_half = [](const auto& start) { return std::get<3>(start.first) != 0xFFFF; };
  const std::int64_t halves = std::count_if(starts.begin(), starts.end(), is_half);
  problems.add(file_problem(unpaired_records, halves, Content::calls, "lacks " + counted(halves, "record")));
}

// Pieces of the long series are decoded side by side into sorters, and finish() joins those.
class RawImporter : public Importer {
 public:
  explicit RawImporter(const ImportTarget& target) : target_(target) {}

  void begin_file(const std::filesystem::path& path) override {
    metadata_.emplace(path, target_.space.budget().block_size, target_.recording.problems);
    context_.emplace(JoinContext{*metadata_, target_});
    torch_.emplace(*context_);
    aicpu_.emplace(*context_);
    if (KernelDetails* table = KernelDetails::begin(target_))
      context_->table.emplace(*metadata_, *table, target_.space.budget());
    describe_profile();
  }

  [[nodiscard]] bool plans_batches() const override { return true; }

  bool plan(Batch& batch) override {
    const std::vector<Series>& series = metadata_->listing.series;
    while (!cutter_ || !cutter_->next(static_cast<RawBatch&>(batch).piece)) {
      if (planned_ == series.size()) return false;
      if (const Series& next = series[planned_++]; is_wanted(next.layout->content))
        cutter_.emplace(next, target_.space.budget().block_size, cutting_problems_);
    }
    return true;
  }

  Cut cut(std::string_view /*pending*/, Flow /*flow*/) override { return {}; }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    return std::make_unique<RawBatch>(*metadata_, target_.details);
  }

  void parse(Block /*block*/, Batch& any_batch) const override {
    auto& batch = static_cast<RawBatch&>(any_batch);
    batch.decoder.decode(batch.piece);
  }

  void take(Batch& any_batch) override {
    auto& batch = static_cast<RawBatch&>(any_batch);
    const Series& series = batch.piece.series();
    if (std::exchange(taking_, series.layout->content) != series.layout->content) end_content();
    Decoded& decoded = batch.decoder.decoded;
    move_all(decoded.calls, calls_);
    move_all(decoded.call_edges, call_edges_);
    move_all(decoded.details, details_);
    move_all(decoded.logs, logs_);
    if (context_->table) context_->table->keep_events(decoded.counters, decoded.events);
    decoded.events.clear();
    move_all(decoded.counters, counters_);
    move_all(decoded.aicpu_notes, *aicpu_);
    move_all(decoded.markers, *torch_);
    move_all(decoded.torch_ops, *torch_);
    move_all(decoded.queue_marks, *torch_);
    move_all(decoded.python_events, *torch_);
    move_all(decoded.memory_events, *torch_);
    move_all(decoded.pauses, *torch_);
    log_numbers_[series.device].append(decoded.log_numbers);
    damaged_[&series] += decoded.damaged;
    nameless_[&series] += decoded.nameless;
  }

  void finish() override {
    end_content();
    count_problems();
    Submitted submitted(target_.space);
    finish_host(std::move(calls_), submitted);
    Sorted<PartRun> parts =
        join_devices(std::move(logs_), std::move(counters_), submitted, *aicpu_, *context_);
    join_collectives(std::move(parts), submitted, *context_);
    aicpu_->finish();
    context_->traffic.add_to(target_.recording.device_work->job);
    if (target_.details.links_and_counters) add_frequencies();
    if (target_.timeline.recording->records == 0)
      refusal = ContentError("the raw data has no whole call or task",
                             "Check that the profiler ran, and that the whole folder was copied.");
  }

 private:
  struct RawBatch : Batch {
    RawBatch(const RawMetadata& metadata, const ReadDetails& details) : decoder(metadata, details) {}

    Piece piece;
    Decoder decoder;
  };

  [[nodiscard]] bool is_wanted(Content content) const {
    if (content == Content::counters && context_->table && context_->table->has_counters()) return true;
    if (content == Content::counters) return target_.details.shapes && !metadata_->settings.pipes.empty();
    return !RawMetadata::reads(content);
  }

  void describe_profile() {
    const Settings& settings = metadata_->settings;
    const Listing& listing = metadata_->listing;
    ProfileFacts& facts = target_.facts;
    target_.timeline.pipes = settings.pipes;
    target_.index.contents.devices = true;
    if (listing.has(Content::torch_ops)) facts.profiler = profilers::torch_npu;
    if (facts.profiler.empty() && listing.host == listing.top / "host") facts.profiler = profilers::msprof;
    if (facts.level.empty() && settings.level >= 0) facts.level = fmt::format("Level{}", settings.level);
    if (!settings.devices.empty()) {
      facts.cores.count = static_cast<int>(settings.devices.begin()->second.cube_cores);
      facts.cores.megahertz = settings.devices.begin()->second.megahertz;
    }
    for (const std::filesystem::path& run : listing.more_runs)
      target_.recording.warnings.push_back(fmt::format(
          "{} is left out, as a capture has one PROF_* folder; name it to read it", run.string()));
  }

  template <class Event, class Sink>
  void move_all(std::vector<Event>& events, Sink& sink) {
    for (Event& event : events) {
      if constexpr (requires { event.place; }) event.place = static_cast<decltype(event.place)>(++places_);
      sink.add(event);
    }
    events.clear();
  }

  // Sorters share their memory, and one that is done with gives it back.
  void end_content() {
    calls_.finish();
    details_.finish();
    logs_.finish();
    counters_.finish();
  }

  void finish_host(Sorted<Call> calls, Submitted& submitted) {
    pair_call_edges(std::move(call_edges_), calls, submitted.problems);
    calls.finish();
    BackgroundJob joining("beside the joins");
    joining.start([&] { join_host(calls, std::move(details_), *metadata_, submitted); });
    torch_->finish();
    emit_calls(calls, *torch_, *context_);
    joining.finish();
    context_->problems.add(submitted.problems);
  }

  void count_problems() {
    Problems& problems = target_.recording.problems;
    problems.add(cutting_problems_);
    for (const auto& [series, damaged] : damaged_) problems.add(damaged.problem(damaged_records, *series));
    for (const auto& [series, count] : nameless_)
      problems.add({&unknown_names, count, 0, Loss::none, {fmt::format("{} in {}", count, series->name)}});
    for (const auto& [device, numbers] : log_numbers_)
      problems.add(file_problem(lost_logs, numbers.losses(), Content::logs,
                                fmt::format("stars_soc.data.{}", device),
                                "has " + counted(numbers.losses(), "gap")));
    for (const Problem& problem : problems) {
      const bool is_of_files = problem.kind != &damaged_records && problem.kind != &lost_logs;
      if (is_of_files && problem.loss != Loss::none) target_.recording.is_cut = true;
    }
  }

  void add_frequencies() {
    for (const auto& [device, changes] : metadata_->frequencies) {
      const std::uint32_t counter =
          target_.timeline.add_counter({device, "AI Core Freq"}, "AI Core Freq MHz");
      for (const auto [time, megahertz] : changes)
        target_.timeline.recording->counters.add(
            {std::max(time, metadata_->settings.begin), megahertz, counter});
    }
  }

  ImportTarget target_;
  std::optional<RawMetadata> metadata_;
  std::optional<JoinContext> context_;
  std::optional<TorchJoin> torch_;
  std::optional<AicpuJoin> aicpu_;

  // For plan(), which runs beside take().
  std::size_t planned_ = 0;  // of the series
  std::optional<PieceCutter> cutter_;
  Problems cutting_problems_;

  Content taking_ = Content::calls;
  Sorted<Call> calls_{target_.space};
  Sorted<CallEdge> call_edges_{target_.space};
  Sorted<Detail> details_{target_.space};
  Sorted<Log> logs_{target_.space};
  Sorted<Counters> counters_{target_.space};
  std::map<std::uint16_t, LogNumbers> log_numbers_;
  std::uint64_t places_ = 0;
  std::map<const Series*, Damage> damaged_;  // in the order of the listing
  std::map<const Series*, std::int64_t> nameless_;
};

}  // namespace
}  // namespace ada::capture::raw

std::unique_ptr<ada::Importer> ada::capture::make_raw_importer(const ImportTarget& target) {
  return std::make_unique<raw::RawImporter>(target);
}
