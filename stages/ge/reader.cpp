#include "stages/ge/reader.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "stages/ge/open_dump.hpp"

namespace ada::ge {
namespace {

// The table of keys starts afresh at the end of a dump if it is larger than the first, and anywhere if it
// is larger than the second.
constexpr std::size_t key_bytes_between_dumps = 256 << 10;
constexpr std::size_t most_key_bytes = 32 << 20;

struct LogBatch : Reader::Batch {
  Parsed parsed;
  std::shared_ptr<Keys> keys;
  bool continues_line = false;
};

class LogReader : public Reader {
 public:
  LogReader(SortSpace& space, DumpHandler handle, ReadListeners listeners)
      : space_(space), handle_(std::move(handle)), listeners_(std::move(listeners)) {}

  Cut cut(std::string_view pending, Flow flow) override { return ge::cut(pending, flow); }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    auto batch = std::make_unique<LogBatch>();
    batch->parsed.keeps_other_text = static_cast<bool>(listeners_.pass_text);
    return batch;
  }

  void parse(Block block, Batch& untyped) const override {
    auto& batch = dynamic_cast<LogBatch&>(untyped);
    batch.continues_line = block.repeated > 0;
    batch.keys = current_keys();
    ge::parse(block, batch.keys->names, batch.parsed);
  }

  void take(Batch& untyped) override {
    auto& batch = dynamic_cast<LogBatch&>(untyped);
    const std::shared_ptr<const Keys> keys = std::move(batch.keys);
    pass_text(batch);
    for (std::span<const Record> rest = batch.parsed.records; !rest.empty();) {
      rest = rest.subspan(take_some(rest, *keys));
    }
    first_line_ += batch.parsed.newlines;
    renew_keys_above(most_key_bytes);
    tell_of_open_dumps();
  }

  void finish() override {
    judge_open_line();
    std::map<std::int32_t, std::unique_ptr<OpenDump>> by_rank;
    for (auto& [rank, dump] : open_) {
      if (dump) by_rank[rank] = std::move(dump);
    }
    for (auto& [rank, dump] : by_rank) std::exchange(dump, nullptr)->close(handle_);
    first_line_ = 1;
    tell_of_open_dumps();
  }

 private:
  // Takes one marker, or the stretch of one rank's records at the front. Returns how many that was.
  std::size_t take_some(std::span<const Record> records, const Keys& keys) {
    const Record& first = records.front();
    if (first.mark > Mark::instant) {
      take_marker(first);
      return 1;
    }
    if (first.mark == Mark::instant && find(first.rank) == nullptr) return 1;
    const auto end = std::ranges::find_if(records, [&](const Record& record) {
      return record.rank != first.rank || record.mark > Mark::instant;
    });
    const std::span<const Record> stretch(records.begin(), end);
    find_or_open(first.rank).add_records(stretch, first_line_, keys);
    return stretch.size();
  }

  void take_marker(const Record& marker) {
    const std::uint64_t line = first_line_ + marker.line;
    if (marker.mark == Mark::name_too_long) limits::name_length.refuse();
    if (marker.mark == Mark::signs) {
      open_line_ = {open_line_.signs, marker.rank, line};
      open_line_.signs.add(marker.signs);
      if (marker.signs.ends_line) judge_open_line();
      return;
    }
    judge_open_line();
    if (marker.mark == Mark::header) {
      find_or_open(marker.rank).add_header(marker.time, line);
      return;
    }
    OpenDump* dump = find(marker.rank);
    if (dump == nullptr) return;
    if (marker.mark == Mark::overflow) {
      dump->add_overflow(marker.time);
    } else if (dump->add_end_marker()) {
      renew_keys_above(key_bytes_between_dumps);
      std::exchange(open_[marker.rank], nullptr)->close(handle_);
    }
  }

  void judge_open_line() {
    if (OpenDump* dump = find(open_line_.rank)) dump->judge_line(open_line_.signs, open_line_.number);
    open_line_ = {};
  }

  OpenDump* find(std::int32_t rank) {
    const auto known = open_.find(rank);
    return known == open_.end() ? nullptr : known->second.get();
  }

  OpenDump& find_or_open(std::int32_t rank) {
    std::unique_ptr<OpenDump>& dump = open_[rank];
    if (!dump) [[unlikely]] {
      limits::ranks.check(open_.size());
      dump = std::make_unique<OpenDump>(space_, rank == no_rank ? std::nullopt : std::optional(rank));
    }
    return *dump;
  }

  void pass_text(const LogBatch& batch) {
    std::string_view text = batch.parsed.other_text;
    // The newline of an end marker that went out without it is GE's, not the program's.
    if (batch.continues_line && text_is_at_line_start_) {
      if (text.starts_with("\r\n")) text.remove_prefix(1);
      if (text.starts_with('\n')) text.remove_prefix(1);
    }
    if (text.empty()) return;
    text_is_at_line_start_ = text.ends_with('\n');
    listeners_.pass_text(text);
  }

  void tell_of_open_dumps() const {
    if (!listeners_.on_open_dumps) return;
    OpenDumps sum;
    for (const auto& [rank, dump] : open_) {
      if (!dump) continue;
      ++sum.count;
      sum.records += dump->latest_part().records;
      sum.declared = saturating_add(sum.declared, dump->latest_part().declared.value_or(0));
    }
    listeners_.on_open_dumps(sum);
  }

  [[nodiscard]] std::shared_ptr<Keys> current_keys() const {
    const std::scoped_lock lock(keys_mutex_);
    return keys_;
  }

  void renew_keys_above(std::size_t bytes) {
    const std::scoped_lock lock(keys_mutex_);
    if (keys_->names.bytes() > bytes) keys_ = std::make_shared<Keys>(keys_->generation + 1);
  }

  SortSpace& space_;
  DumpHandler handle_;
  ReadListeners listeners_;
  mutable std::mutex keys_mutex_;
  std::shared_ptr<Keys> keys_ = std::make_shared<Keys>(0);
  boost::unordered_flat_map<std::int32_t, std::unique_ptr<OpenDump>> open_;  // null between a rank's dumps
  std::uint64_t first_line_ = 1;                                             // of the next block
  // A line is judged at its end, or at a marker in it.
  struct {
    LineSigns signs;
    std::int32_t rank;
    std::uint64_t number;
  } open_line_{};
  bool text_is_at_line_start_ = true;
};

}  // namespace

std::unique_ptr<Reader> make_reader(SortSpace& space, DumpHandler handle, ReadListeners listeners) {
  return std::make_unique<LogReader>(space, std::move(handle), std::move(listeners));
}

}  // namespace ada::ge
