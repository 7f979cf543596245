#include "stages/ge/open_dump.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text/hash.hpp"
#include "stages/ge/executions.hpp"

namespace ada::ge {
namespace {

constexpr ProblemKind missing_records{
    "missing_records",
    "the dump has fewer records than its header says. The log was cut, or GE dropped records"};
constexpr ProblemKind extra_records{"extra_records", "the dump has more records than its header says"};
constexpr ProblemKind damaged_lines{"damaged_lines",
                                    "these lines are skipped. Ranks that share a log can break each other's "
                                    "lines, so give each rank its own log"};
constexpr ProblemKind unpaired_starts{"unpaired_starts",
                                      "Start records are skipped, because they have no End"};
constexpr ProblemKind unpaired_ends{"unpaired_ends", "End records are skipped, because they have no Start"};
constexpr ProblemKind negative_spans{
    "negative_spans",
    "spans are skipped, because they end before they start. The clock was probably set back"};
constexpr ProblemKind torn_spans{
    "torn_spans",
    "spans are skipped, because the log is damaged there. Their Start and End may be from different calls"};
constexpr ProblemKind no_end_marker{
    "no_end_marker",
    "the dump stops before \"Profiling dump end\". The reports cover the part that is there"};
constexpr ProblemKind interleaved_dumps{
    "interleaved_dumps",
    "several processes printed at once. They share one report, each with its own threads"};
constexpr ProblemKind interleaved_without_threads{"interleaved_dumps",
                                                  "several processes printed at once, all as thread 0. The "
                                                  "result is unreliable, so give each process its own log"};

[[gnu::noinline]] std::uint64_t fingerprint_of(const Record& record, const Keys& keys,
                                               std::string_view process) {
  return hash_of(fmt::format("{}{} {} {} {}", process, record.time, record.thread,
                             keys.names.text(record.key), static_cast<int>(record.mark)));
}

bool has_only_thread_zero(const Catalog& catalog) {
  return std::ranges::all_of(catalog.tracks,
                             [](const Track& track) { return track.on_device || track.thread == 0; });
}

}  // namespace

// This runs for every record, so all that it calls is inlined, but for the rare paths that are marked
// noinline.
[[gnu::flatten]] void OpenDump::add_records(std::span<const Record> records, std::uint64_t first_line,
                                            const Keys& keys) {
  if (part_ == nullptr) start_part(first_line + records.front().line);
  if (!part_->dump.fingerprint) part_->dump.fingerprint = fingerprint_of(records.front(), keys, process_);
  for (std::size_t i = 0; i < records.size(); ++i) {
    names_.prefetch_info(item_ahead(records, i, 48).key);
    const Record& record = records[i];
    const CatalogBuilder::KeyInfo info = names_.info_of(keys, record.key);
    pairer_.prepare(info.kind);
    add_record(record, first_line + record.line, info);
  }
}

inline void OpenDump::add_record(const Record& record, std::uint64_t line, CatalogBuilder::KeyInfo info) {
  if (record.full_time != has_full_times_) [[unlikely]] {
    if (has_full_times_) return;  // the rest of a torn time; its line is counted as damaged
    has_full_times_ = true;
  }
  ++part_->dump.records;
  if (record.mark == Mark::start) {
    pairer_.open(info.kind, {record.time, record.thread, line, record.full_time});
  } else if (record.mark == Mark::end) {
    add_end(record, line, info);
  } else {
    part_->dump.instants.add({record.time, record.time, info.kind, names_.track_of(info, record.thread)});
  }
}

inline void OpenDump::add_end(const Record& end, std::uint64_t line, CatalogBuilder::KeyInfo info) {
  Recording& dump = part_->dump;
  const std::optional<OpenStart> start = pairer_.close(info.kind, end.thread);
  if (!start) {
    dump.problems.add(unpaired_ends, line);
  } else if (end.time < start->time) {
    dump.problems.add(negative_spans, line);
  } else if (last_damaged_line_ > start->line || start->full_time != end.full_time) {
    dump.problems.add(torn_spans, line);
  } else [[likely]] {
    dump.spans.add({start->time, end.time, info.kind, names_.track_of(info, start->thread)});
  }
}

void OpenDump::add_header(std::int64_t declared, std::uint64_t line) {
  start_part(line);
  part_->headers = 1;
  part_->dump.declared = declared;
}

void OpenDump::check_line(DamageSigns signs, std::uint64_t line) {
  if (!signs.is_damaged(has_full_times_) || std::exchange(last_damaged_line_, line) == line) return;
  ++part_->damaged_lines;
  part_->dump.problems.add(damaged_lines, line);
}

bool OpenDump::add_end_marker() {
  if (!latest_part_is_whole()) join_parts();
  return ++part_->end_markers >= part_->headers;
}

void OpenDump::close(const RecordingHandler& handle) {
  if (!latest_part_is_whole()) join_parts();
  for (const std::uint64_t line : pairer_.open_lines()) {
    const auto later = std::ranges::upper_bound(parts_, line, {}, &Part::first_line);
    (*std::prev(later))->dump.problems.add(unpaired_starts, line);
  }
  pairer_ = {};
  for (std::unique_ptr<Part>& part : parts_) {
    count_problems(*part);
    handle(std::exchange(part, nullptr)->dump);
  }
}

[[gnu::noinline]] void OpenDump::start_part(std::uint64_t line) {
  limits::open_headers.check(parts_.size() + 1);
  part_ = parts_
              .emplace_back(std::make_unique<Part>(
                  Part{.dump = Recording(space_, names_.catalog()), .first_line = line}))
              .get();
  part_->dump.rank = rank_;
  part_->dump.process = process_;
  part_->dump.analysis = make_analysis();
}

bool OpenDump::latest_part_is_whole() const {
  const std::int64_t found = part_->dump.records + part_->damaged_lines;
  return found == part_->dump.declared || found == part_->kept;
}

void OpenDump::join_parts() {
  Part& whole = *parts_.front();
  for (const std::unique_ptr<Part>& part : std::span(parts_).subspan(1)) {
    whole.dump.spans.append(std::move(part->dump.spans));
    whole.dump.instants.append(std::move(part->dump.instants));
    whole.dump.declared = saturating_add(whole.dump.declared.value_or(0), part->dump.declared.value_or(0));
    whole.dump.records += part->dump.records;
    whole.dump.problems.add(part->dump.problems);
    if (!whole.dump.fingerprint) whole.dump.fingerprint = part->dump.fingerprint;
    whole.headers += part->headers;
    whole.damaged_lines += part->damaged_lines;
  }
  parts_.resize(1);
  part_ = &whole;
}

void OpenDump::count_problems(Part& part) const {
  Recording& dump = part.dump;
  if (dump.declared) {
    dump.problems.add(missing_records, part.first_line, *dump.declared - dump.records);
    dump.problems.add(extra_records, part.first_line, dump.records - *dump.declared);
  }
  if (part.end_markers < std::max<std::int64_t>(1, part.headers)) {
    dump.problems.add(no_end_marker, part.first_line);
    dump.is_cut = true;
  }
  if (part.headers > 1) {
    const bool is_unreliable = has_only_thread_zero(*names_.catalog());
    dump.problems.add(is_unreliable ? interleaved_without_threads : interleaved_dumps, part.first_line,
                      part.headers);
  }
}

}  // namespace ada::ge
