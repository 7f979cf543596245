#include "pipeline/graph/recovering_reader.hpp"

#include <fmt/core.h>

#include <cstring>
#include <mutex>
#include <new>

#include "pipeline/graph/read_recordings.hpp"

namespace ada {
namespace {

constexpr std::string_view dump_end_text = "Profiling dump end";

// A block is taken in pieces that each end with a dump, so that a fault spares the block's later dumps.
Block first_piece(Block block) {
  const std::string_view text = block.text;
  const auto* end = static_cast<const char*>(
      ::memmem(text.data(), text.size(), dump_end_text.data(), dump_end_text.size()));
  if (end == nullptr) return block;
  const std::size_t newline = text.find('\n', static_cast<std::size_t>(end - text.data()));
  return newline == std::string_view::npos ? block : Block{text.substr(0, newline + 1), block.repeated};
}

// Counting into one byte lets the compiler use whole vectors, which is several times as fast as std::count.
std::uint64_t count_newlines(std::string_view text) {
  std::uint64_t total = 0;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, 240);
    std::uint8_t count = 0;
    for (const char c : part) count = static_cast<std::uint8_t>(count + (c == '\n' ? 1 : 0));
    total += count;
    text.remove_prefix(part.size());
  }
  return total;
}

Problems moved_down(const Problems& problems, std::uint64_t lines) {
  Problems moved;
  for (const Problem& problem : problems)
    moved.add(*problem.kind, problem.first_line == 0 ? 0 : problem.first_line + lines, problem.count);
  return moved;
}

}  // namespace

struct RecoveringReader::OwnBatch : Batch {
  Block block;
  Block piece;  // the one that was parsed last
  std::uint64_t newlines = 0;
  std::unique_ptr<Batch> parsed;
  std::uint64_t generation = 0;  // of the reader that parsed the piece; 0 if that failed
};

RecoveringReader::RecoveringReader(ReadContext context, RecordingHandler on_lost_dump,
                                   FailureHandler on_failure, std::uint64_t lines)
    : context_(std::move(context)),
      on_lost_dump_(std::move(on_lost_dump)),
      on_failure_(std::move(on_failure)),
      lines_(lines) {
  start_reader();
}

Cut RecoveringReader::cut(std::string_view pending, Flow flow) {
  const std::shared_lock lock(replacing_);
  return reader_->cut(pending, flow);
}

std::unique_ptr<Reader::Batch> RecoveringReader::make_batch() const { return std::make_unique<OwnBatch>(); }

void RecoveringReader::parse(Block block, Batch& batch) const {
  auto& own = dynamic_cast<OwnBatch&>(batch);
  own.block = block;
  const std::shared_lock lock(replacing_);
  try {
    parse_piece(first_piece(block), own);
  } catch (const std::exception&) {
    own.generation = 0;  // take() tries again, and reports the fault in its order
  }
}

void RecoveringReader::take(Batch& batch) {
  auto& own = dynamic_cast<OwnBatch&>(batch);
  std::string_view rest = own.block.text.substr(own.piece.text.size());
  take_piece(own.piece, own);
  while (!rest.empty()) {
    const Block piece = first_piece({rest});
    rest.remove_prefix(piece.text.size());
    own.generation = 0;
    take_piece(piece, own);
  }
}

void RecoveringReader::finish() {
  try {
    reader_->finish();
  } catch (const std::exception& fault) {
    recover(fault);
  }
}

void RecoveringReader::parse_piece(Block piece, OwnBatch& batch) const {
  batch.piece = piece;
  batch.newlines = count_newlines(piece.text);
  if (!batch.parsed) batch.parsed = reader_->make_batch();
  reader_->parse(piece, *batch.parsed);
  batch.generation = generation_;
}

void RecoveringReader::take_piece(Block piece, OwnBatch& batch) {
  try {
    if (batch.generation != generation_) parse_piece(piece, batch);
    reader_->take(*batch.parsed);
    lines_ += batch.newlines;
  } catch (const std::exception& fault) {
    // A reader passes the text on before it takes the records. Without a parse, all must count as text.
    const bool is_parsed = batch.generation == generation_;
    lines_ += batch.newlines;
    recover(fault);
    if (!is_parsed) pass_text(piece.text.substr(piece.repeated));
  }
  if (!last_fault_.empty() && piece.text.find(dump_end_text) != std::string_view::npos) last_fault_.clear();
}

void RecoveringReader::recover(const std::exception& fault) {
  if (std::exchange(last_fault_, fault.what()) != fault.what())
    on_failure_(lost_dump_error(fault, display_name(context_.input)));
  const std::scoped_lock lock(replacing_);
  is_discarding_ = true;
  try {
    reader_->finish();               // gives up the text that it holds back, and names the open dumps
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it follows from the first fault
  }
  is_discarding_ = false;
  recovered_.clear();
  start_reader();
}

void RecoveringReader::start_reader() {
  ReadListeners listeners{.on_open_dumps = [this](const OpenDumps& dumps) {
    has_open_dump_ = dumps.count > 0;
    if (context_.listeners.on_open_dumps) context_.listeners.on_open_dumps(dumps);
  }};
  if (context_.listeners.pass_text) listeners.pass_text = [this](std::string_view text) { pass_text(text); };
  reader_ = context_.input.format->make_reader({context_.input, context_.options, context_.space,
                                                [this](Recording& dump) { hand_over(dump); },
                                                std::move(listeners)});
  ++generation_;
  lines_before_reader_ = lines_;
}

void RecoveringReader::hand_over(Recording& dump) {
  if (has_had_fault()) {
    const bool is_first = recovered_.emplace(dump.rank, dump.process).second;
    if (is_first && !dump.declared) return;  // with no header, it is the rest of a lost dump
    dump.holds_first_calls = false;
  }
  dump.problems = moved_down(dump.problems, lines_before_reader_);
  (is_discarding_ ? on_lost_dump_ : context_.handle)(dump);
}

// Text that cannot be written is no reason to lose a dump.
void RecoveringReader::pass_text(std::string_view text) {
  try {
    if (context_.listeners.pass_text) context_.listeners.pass_text(text);
  } catch (const std::exception& fault) {
    if (!std::exchange(text_has_failed_, true)) on_failure_(fault);
  }
}

Error lost_dump_error(const std::exception& fault, const std::string& name) {
  const auto* ours = dynamic_cast<const Error*>(&fault);
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&fault) != nullptr;
  std::string advice(ours == nullptr ? "" : ours->advice());
  if (!advice.empty()) advice += '\n';
  return Error(
      fmt::format("{}: {}", name, is_memory ? "out of memory" : fault.what()),
      advice + "The dumps that were being read get no reports. ada-pa continues with the next dump.");
}

}  // namespace ada
