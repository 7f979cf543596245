#include <fmt/core.h>

#include "core/model/error.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/importers.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/capture/table/rows.hpp"
#include "stages/model/shared_keys.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind empty_slice{"empty_slice", "a slice of the table is an empty file", Loss::device};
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

class TableImporter : public Importer {
 public:
  explicit TableImporter(const ImportTarget& target)
      : details_(target.details),
        parser_(target.details),
        recording_(target.recording),
        facts_(target.facts),
        index_(target.index),
        tasks_(target.tasks) {}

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
    try {
      parser_.parse(block.text.substr(batch.own_layout ? layout.header().end : block.repeated), layout,
                    batch.parsed);
    } catch (const csv::LongRow& row) {
      batch.long_row = row;  // only take() knows the line
    }
  }

  void take(Batch& any_batch) override {
    const auto& batch = static_cast<const RowsBatch&>(any_batch);
    if (batch.own_layout) take_header(*batch.own_layout);
    if (batch.long_row) throw batch.long_row->after(lines_);
    const ParsedRows& parsed = batch.parsed;
    if (parsed.fault) refuse(*parsed.fault, lines_ + parsed.fault->line);
    for (const Problem& problem : parsed.problems)
      recording_.problems.add(*problem.kind, lines_ + problem.first_line, problem.count);
    take_rows(parsed);
    recording_.records += std::ssize(parsed.rows) + parsed.left_out;
    lines_ += parsed.lines;
  }

  void finish() override { check_rows(); }

 private:
  struct RowsBatch : Batch {
    std::optional<Layout> own_layout;  // a first block may be all of its file, and never pass cut()
    ParsedRows parsed;
    std::optional<csv::LongRow> long_row;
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
    TaskContents& contents = index_.contents;
    contents.steps |= layout.has(Field::step);
    contents.devices |= layout.has(Field::device);
    contents.models |= layout.has(Field::model);
    contents.shapes |= layout.has(Field::input_shapes);
    contents.pipes |= !layout.pipes().empty();
    if (facts_.profiler.empty())
      facts_.profiler = layout.is_from_msprof() ? profilers::msprof : profilers::torch_npu;
    pipes_.clear();
    for (const PipeColumn& column : parser_.pipes(layout)) pipes_.push_back(index_.add_pipe(column.pipe));
  }

  void take_rows(const ParsedRows& parsed) {
    std::string_view names = parsed.names;
    std::string_view rare_works = parsed.rare_works;
    std::span<const double> ratios = parsed.ratios;
    auto cube = parsed.cubes.begin();
    for (const ParsedRow& row : parsed.rows) {
      const std::uint32_t signature =
          row.work == SharedNames::absent
              ? index_.add_signature(RowParser::work_in(keys::next_text(rare_works)))
              : signatures_(row.work, [&] { return index_.add_signature(parser_.work(row.work)); });
      const PlaceId place = places_(
          row.position, [&] { return index_.add_place(parser_.position(row.position, index_.steps)); });
      const std::string_view name = names.substr(0, row.name_length);
      names.remove_prefix(row.name_length);
      tasks_.add({row.start, row.end, kind_of(row, signature, name), place},
                 communicates(index_.places[place].role) ? collective_name_in_table(name) : CollectiveName{});
      add_ratios(signature, ratios.first(pipes_.size()), row.end - row.start);
      ratios = ratios.subspan(pipes_.size());
      if (cube != parsed.cubes.end() && &parsed.rows[cube->first] == &row)
        index_.add_cube_counters(signature, cube++->second);
      has_fine_start_ = has_fine_start_ || row.start < sixteen_digits || row.start % (10 * microsecond) != 0;
    }
  }

  KindId kind_of(const ParsedRow& row, std::uint32_t signature, std::string_view name) {
    if (!details_.names || name.empty()) return index_.signatures[signature].kind;
    const auto add_arguments = [&] {
      return index_.catalog->add_arguments(parser_.arguments(row.arguments));
    };
    return index_.add_named_kind(signature, name,
                                 details_.arguments ? arguments_(row.arguments, add_arguments) : no_name);
  }

  void add_ratios(std::uint32_t signature, std::span<const double> ratios, Nanos duration) {
    if (ratios.empty()) return;
    const std::span<PipeLoad> loads = index_.loads_of(signature);
    for (std::size_t i = 0; i < ratios.size(); ++i) loads[pipes_[i]].add(ratios[i], duration);
  }

  void check_rows() {
    constexpr std::int64_t too_many_for_chance = 20;
    if (headers_ == 0) throw ContentError("the file is empty", "Check that the export finished.");
    if (index_.places.empty() && !recording_.problems.empty()) {
      const Problem& first = *recording_.problems.begin();
      throw ContentError(fmt::format("no row can be used; line {}: {}", first.first_line, first.kind->help),
                         std::string(original_advice));
    }
    recording_.problems.add(empty_slice, 0, files_ - headers_);
    if (!has_fine_start_ && recording_.records >= too_many_for_chance)
      recording_.problems.add(coarse_starts, 0, recording_.records);
  }

  static constexpr Nanos sixteen_digits = 1'000'000'000'000'000 * microsecond;

  ReadDetails details_;
  mutable RowParser parser_;
  std::optional<Layout> layout_;  // set by cut() before a later block exists

  Recording& recording_;
  ProfileFacts& facts_;
  TaskIndex& index_;
  TaskStore& tasks_;
  keys::Renumbering signatures_;
  keys::Renumbering places_;
  keys::Renumbering arguments_;
  std::vector<std::size_t> pipes_;  // this file's, in TaskIndex::pipes
  std::uint64_t lines_ = 0;         // of this file
  std::int64_t files_ = 0;
  std::int64_t headers_ = 0;
  bool has_fine_start_ = false;
};

}  // namespace

std::unique_ptr<Importer> make_table_importer(const ImportTarget& target) {
  return std::make_unique<TableImporter>(target);
}

}  // namespace ada::capture
