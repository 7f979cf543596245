#include "stages/capture/reader.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"
#include "stages/capture/notes.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind empty_slice{"empty_slice", "a slice of the table is an empty file"};
constexpr ProblemKind coarse_starts{
    "coarse_start_times",
    "every start time is a multiple of 10 µs, as after a spreadsheet has kept only 15 digits; durations are "
    "right, but overlap and free time are not, so use the profiler's own file"};

constexpr std::string_view original_advice = "Use the file as the profiler wrote it.";

// Every block but a file's first, which holds the header, starts with this repeated empty line.
constexpr std::string_view later_block_mark = "\n";

std::size_t end_of_rows(std::string_view pending, char separator) {
  return later_block_mark.size() + csv::cut(pending.substr(later_block_mark.size()), separator).length;
}

[[noreturn]] void refuse_as_no_table() {
  throw ContentError("no kernel table's header, with columns such as Name, Type and Duration(us), was found",
                     "Check that the export finished, and that the file is the profiler's CSV.");
}

[[noreturn]] void refuse(const ParsedRows::Fault& fault, std::uint64_t line) {
  const std::string_view what = fault.field == Field::start ? "start time" : "duration";
  if (csv::is_rounded(fault.text)) {
    throw ContentError(fmt::format("line {}: the {} {} has an exponent, as when a spreadsheet has rounded it",
                                   line, what, fault.text),
                       fmt::format("{} To edit a table, import its times as text.", original_advice));
  }
  throw ContentError(
      fmt::format("line {}: the comma in the {} {} may mark decimals or thousands", line, what, fault.text),
      fmt::format("{} Or save it with decimal points and no thousands marks.", original_advice));
}

// Turns the ids that parsers share, which depend on scheduling, into numbers in the order of the rows.
class Renumbering {
 public:
  template <class Add>
  std::uint32_t operator()(SharedNames::Id id, Add add) {
    if (id >= numbers_.size()) numbers_.resize(id + 1, unknown);
    if (numbers_[id] == unknown) numbers_[id] = add();
    return numbers_[id];
  }

 private:
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};
  std::vector<std::uint32_t> numbers_;
};

class TableReader : public Reader {
 public:
  TableReader(ReadOptions options, SpanSpace& space, DumpHandler handle)
      : options_(std::move(options)),
        handle_(std::move(handle)),
        parser_(options_.needs),
        index_(options_.capture.device),
        dump_(space, index_.catalog),
        lane_spans_(space) {}

  void begin_file(const std::filesystem::path& /*path*/) override {
    ++files_;
    layout_.reset();
    lines_ = 0;
  }

  Cut cut(std::string_view pending, Flow /*flow*/) override {
    const std::size_t length =
        layout_ ? end_of_rows(pending, layout_->header().separator) : end_of_header(pending);
    return {length, std::string(later_block_mark)};
  }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return std::make_unique<RowsBatch>(); }

  void parse(Block block, Batch& any_batch) const override {
    auto& batch = static_cast<RowsBatch&>(any_batch);
    batch.own_layout = block.repeated == 0 ? Layout::find(block.text) : std::nullopt;
    if (block.repeated == 0 && !batch.own_layout) refuse_as_no_table();
    const Layout& layout = layout_of(batch);
    parser_.parse(block.text.substr(batch.own_layout ? layout.header().end : block.repeated), layout,
                  batch.parsed);
  }

  void take(Batch& any_batch) override {
    const auto& batch = static_cast<const RowsBatch&>(any_batch);
    if (batch.own_layout) take_header(*batch.own_layout);
    const ParsedRows& parsed = batch.parsed;
    if (parsed.fault) refuse(*parsed.fault, lines_ + parsed.fault->line);
    for (const auto& [kind, count, line] : parsed.problems) {
      dump_.problems.add(*kind, lines_ + line, count);
      dump_.records += count;
    }
    take_rows(parsed);
    dump_.records += std::ssize(parsed.rows);
    lines_ += parsed.lines;
  }

  void finish() override {
    check_rows();
    const bool are_pauses_placed = add_pauses();
    dump_.spans.finish();
    lane_spans_.finish();
    const Filter filter(options_.filter, *index_.catalog, dump_.spans.earliest_start());
    summary_.contents.types = std::ranges::any_of(index_.lanes, &Lane::has_type);
    summarise(SpanStore(std::move(lane_spans_)), index_, filter, are_pauses_placed, summary_);
    const Evidence evidence{summary_, index_, options_.capture, options_.filter, options_.top};
    dump_.notes = {.findings = findings_of(evidence),
                   .tables = tables_of(evidence),
                   .charts = charts_of(summary_),
                   .replaces_owners = true};
    summary_.own_folder = options_.own_folder;
    dump_.details = std::move(summary_);
    handle_(dump_);
  }

 private:
  struct RowsBatch : Batch {
    std::optional<Layout> own_layout;  // a first block may be all of its file, and never pass cut()
    ParsedRows parsed;
  };

  // 0 if it has not come yet.
  std::size_t end_of_header(std::string_view pending) {
    // A CR at the very end may be half of a CRLF.
    const std::size_t last_line_end = pending.find_last_of("\r\n", pending.find_last_not_of('\r'));
    layout_ = Layout::find(pending.substr(0, last_line_end + 1));
    if (!layout_ && pending.size() > limits::row_length.most) refuse_as_no_table();
    return layout_ ? layout_->header().end : 0;
  }

  [[nodiscard]] const Layout& layout_of(const RowsBatch& batch) const {
    return batch.own_layout ? *batch.own_layout : layout_.value();
  }

  void take_header(const Layout& layout) {
    ++headers_;
    lines_ = layout.header().lines;
    Contents& contents = summary_.contents;
    contents.steps |= layout.has(Field::step);
    contents.devices |= layout.has(Field::device);
    contents.models |= layout.has(Field::model);
    contents.shapes |= layout.has(Field::input_shapes);
    contents.pipes |= !layout.pipes().empty();
    contents.is_from_msprof = layout.is_from_msprof();
    pipes_.clear();
    for (const PipeColumn& column : parser_.pipes(layout)) pipes_.push_back(index_.add_pipe(column.pipe));
  }

  void take_rows(const ParsedRows& parsed) {
    std::string_view names = parsed.names;
    std::span<const double> ratios = parsed.ratios;
    for (const ParsedRow& row : parsed.rows) {
      const std::uint32_t group = groups_(row.work, [&] { return index_.add_group(parser_.work(row.work)); });
      const std::uint32_t lane = lanes_(row.place, [&] { return index_.add_lane(parser_.place(row.place)); });
      const KindId kind = row.name_length == 0
                              ? index_.groups[group].kind_id
                              : index_.add_named_kind(group, names.substr(0, row.name_length));
      names.remove_prefix(row.name_length);
      dump_.spans.add({row.start, row.end, kind, index_.lanes[lane].track});
      lane_spans_.add({row.start, row.end, kind, lane});
      add_loads(index_.groups[group], ratios.first(pipes_.size()), row.end - row.start);
      ratios = ratios.subspan(pipes_.size());
      has_fine_start_ = has_fine_start_ || row.start < sixteen_digits || row.start % (10 * microsecond) != 0;
    }
  }

  void add_loads(Group& group, std::span<const double> ratios, Nanos duration) const {
    group.loads.resize(index_.pipes.size());
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      if (ratios[i] < 0) continue;
      PipeLoad& load = group.loads[pipes_[i]];
      load.busy += ratios[i] * static_cast<double>(duration);
      load.time += static_cast<double>(duration);
    }
  }

  void check_rows() {
    constexpr std::int64_t too_many_for_chance = 20;
    if (headers_ == 0) throw ContentError("the file is empty", "Check that the export finished.");
    if (index_.lanes.empty() && !dump_.problems.empty()) {
      const Problem& first = *dump_.problems.begin();
      throw ContentError(fmt::format("no row can be used; line {}: {}", first.first_line, first.kind->help),
                         std::string(original_advice));
    }
    dump_.problems.add(empty_slice, 0, files_ - headers_);
    if (!has_fine_start_ && dump_.records >= too_many_for_chance)
      dump_.problems.add(coarse_starts, 0, dump_.records);
  }

  // Returns whether they are on the timeline.
  bool add_pauses() {
    const Capture& capture = options_.capture;
    if (capture.gc_record.empty()) return false;
    // A misplaced pause must not move the start that --from and --to count from.
    const bool has_window = options_.filter.from != 0 || options_.filter.to != forever;
    const gc::Alignment alignment = capture.clock.alignment == gc::Alignment::rough && has_window
                                        ? gc::Alignment::none
                                        : capture.clock.alignment;
    const KindId kind = index_.add_pause_kind();
    std::map<std::int64_t, std::uint32_t> lanes;
    gc::read_pauses(capture.gc_record, capture.clock, options_.gc_threshold, dump_.problems,
                    [&](const gc::Pause& pause) {
                      const auto [lane, is_new] = lanes.try_emplace(pause.pid);
                      limits::threads.check(lanes.size());
                      if (is_new) lane->second = index_.add_pause_lane(pause.pid, alignment);
                      ++dump_.records;
                      lane_spans_.add({pause.start, pause.end, kind, lane->second});
                      if (alignment != gc::Alignment::none)
                        dump_.spans.add({pause.start, pause.end, kind, index_.lanes[lane->second].track});
                    });
    return alignment != gc::Alignment::none;
  }

  static constexpr Nanos sixteen_digits = 1'000'000'000'000'000 * microsecond;

  ReadOptions options_;
  DumpHandler handle_;
  mutable RowParser parser_;
  std::optional<Layout> layout_;  // set by cut() before a later block exists

  Index index_;
  Renumbering groups_;
  Renumbering lanes_;
  std::vector<std::size_t> pipes_;  // this file's, in Index::pipes
  std::uint64_t lines_ = 0;         // of this file
  std::int64_t files_ = 0;
  std::int64_t headers_ = 0;
  bool has_fine_start_ = false;
  Dump dump_;
  SpanStore lane_spans_;  // the same spans with lanes for tracks, as a Span has no room for a step
  Summary summary_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(ReadOptions options, SpanSpace& space, DumpHandler handle) {
  return std::make_unique<TableReader>(std::move(options), space, std::move(handle));
}

}  // namespace ada::capture
