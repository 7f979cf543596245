#include "stages/ge/reader.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "core/text/hash.hpp"
#include "grammars/ge/piece_joiner.hpp"
#include "stages/ge/open_dump.hpp"

namespace ada::ge {
namespace {

// The table of keys is replaced when it outgrows these: the first at the end of a dump, the second anywhere.
constexpr std::size_t key_bytes_between_dumps = 256 << 10;
constexpr std::size_t most_key_bytes = 32 << 20;

// A process's StreamId holds only within its block. This holds for the whole log.
using StreamKey = std::int64_t;

std::string_view process_of(StreamId stream, const Parsed& block) {
  return stream < first_process ? "" : block.processes[static_cast<std::size_t>(stream - first_process)];
}

StreamKey key_of(StreamId stream, const Parsed& block) {
  if (stream < first_process) return stream;
  return first_process + static_cast<StreamKey>(hash_of(process_of(stream, block)) >> 2);
}

struct LogBatch : Reader::Batch {
  Parsed parsed;
  std::shared_ptr<Keys> keys;
  bool continues_line = false;
};

class LogReader : public Reader {
 public:
  LogReader(SortSpace& space, RecordingHandler handle, ReadListeners listeners)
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
    const std::shared_ptr<Keys> keys = std::move(batch.keys);
    joiner_.join(batch.parsed, keys->names, first_line_);
    pass_text(batch);  // before anything that can fail, so that the job's text is never lost
    limits::unfinished_lines.check(joiner_.bytes());
    take_records(batch.parsed, *keys);
    first_line_ += batch.parsed.newlines;
    renew_keys_above(most_key_bytes);
    report_open_dumps();
  }

  void finish() override {
    take_unfinished_lines();
    while (!open_lines_.empty()) check_line(open_lines_.begin()->first);
    while (!opening_order_.empty()) close(opening_order_.begin()->second.front());
    open_.clear();
    first_line_ = 1;
    report_open_dumps();
  }

 private:
  // A line whose signs have come, but not its end.
  struct OpenLine {
    DamageSigns signs;
    std::uint64_t number;
  };

  void take_records(const Parsed& block, const Keys& keys) {
    for (std::span<const Record> rest = block.records; !rest.empty();)
      rest = rest.subspan(take_some(rest, block, keys));
  }

  // As in take(), all their text goes out first.
  void take_unfinished_lines() {
    const std::shared_ptr<Keys> keys = current_keys();
    std::vector<std::pair<std::uint64_t, Parsed>> lines;
    while (joiner_.bytes() > 0) {
      LogBatch batch;
      batch.parsed.keeps_other_text = static_cast<bool>(listeners_.pass_text);
      const std::uint64_t number = joiner_.flush_one(batch.parsed, keys->names);
      pass_text(batch);
      if (!batch.parsed.records.empty())
        lines.emplace_back(number, Parsed{.records = std::move(batch.parsed.records)});
    }
    for (const auto& [number, line] : lines) {
      first_line_ = number;
      take_records(line, *keys);
    }
  }

  // Takes one marker, or the stretch of one stream's records at the front. Returns how many that was.
  std::size_t take_some(std::span<const Record> records, const Parsed& block, const Keys& keys) {
    const Record& first = records.front();
    if (first.mark > Mark::instant) {
      take_marker(first, block);
      return 1;
    }
    if (first.mark == Mark::instant && find(key_of(first.stream, block)) == nullptr) return 1;
    const auto end = std::ranges::find_if(records, [&](const Record& record) {
      return record.stream != first.stream || record.mark > Mark::instant;
    });
    const std::span<const Record> stretch(records.begin(), end);
    find_or_open(first.stream, block).add_records(stretch, first_line_, keys);
    return stretch.size();
  }

  void take_marker(const Record& marker, const Parsed& block) {
    const StreamKey stream = key_of(marker.stream, block);
    const std::uint64_t line = first_line_ + marker.line;
    if (marker.mark == Mark::name_too_long) limits::name_length.refuse();
    if (marker.mark == Mark::signs) {
      OpenLine& open_line = open_lines_[stream];
      open_line.signs.add(marker.signs);
      open_line.number = line;
      if (marker.signs.ends_line) check_line(stream);
      return;
    }
    check_line(stream);
    if (marker.mark == Mark::header) {
      find_or_open(marker.stream, block).add_header(marker.time, line);
      return;
    }
    OpenDump* dump = find(stream);
    if (dump == nullptr) return;
    if (marker.mark == Mark::overflow) {
      dump->add_overflow(marker.time);
    } else if (dump->add_end_marker()) {
      renew_keys_above(key_bytes_between_dumps);
      close(stream);
    }
  }

  // A line is checked for damage at its end, or at a marker in it.
  void check_line(StreamKey stream) {
    const auto line = open_lines_.extract(stream);
    OpenDump* dump = find(stream);
    if (line && dump != nullptr) dump->check_line(line.mapped().signs, line.mapped().number);
  }

  OpenDump* find(StreamKey stream) {
    const auto known = open_.find(stream);
    return known == open_.end() ? nullptr : known->second.get();
  }

  OpenDump& find_or_open(StreamId stream, const Parsed& block) {
    const StreamKey key = key_of(stream, block);
    if (OpenDump* dump = find(key)) [[likely]] {
      return *dump;
    }
    limits::ranks.check(open_.size() + (open_.contains(key) ? 0 : 1));
    opening_order_[rank_of(stream)].push_back(key);
    return *(open_[key] =
                 std::make_unique<OpenDump>(space_, rank_of(stream), std::string(process_of(stream, block))));
  }

  void close(StreamKey stream) {
    const std::unique_ptr<OpenDump> open = std::move(open_[stream]);
    if (!open->rank()) open_.erase(stream);
    std::vector<StreamKey>& order = opening_order_[open->rank()];
    const auto place = std::ranges::find(order, stream);
    auto overtaken = static_cast<std::size_t>(place - order.begin());
    order.erase(place);
    const std::size_t still_open = order.size();
    if (still_open == 0) opening_order_.erase(open->rank());
    // A dump after a restart is only now known to be one, so it counts as the latest to open.
    open->close([&](Recording& dump) {
      dump.overtaken = std::exchange(overtaken, still_open);
      handle_(dump);
    });
  }

  void pass_text(const LogBatch& batch) {
    std::string_view text = batch.parsed.other_text;
    // An end marker may be taken before its newline has come. That newline is not the program's text.
    if (batch.continues_line && text_is_at_line_start_) {
      if (text.starts_with("\r\n")) text.remove_prefix(1);
      if (text.starts_with('\n')) text.remove_prefix(1);
    }
    if (text.empty()) return;
    text_is_at_line_start_ = text.ends_with('\n');
    listeners_.pass_text(text);
  }

  void report_open_dumps() const {
    if (!listeners_.on_open_dumps) return;
    OpenDumps sum;
    for (const auto& [stream, dump] : open_) {
      if (!dump) continue;
      ++sum.count;
      sum.records += dump->latest_part().records;
      sum.declared = saturating_add(sum.declared, dump->latest_part().declared.value_or(0));
    }
    listeners_.on_open_dumps(sum);
  }

  [[nodiscard]] std::shared_ptr<Keys> current_keys() const {
    const std::scoped_lock lock(keys_mutex_);
    if (!keys_) keys_ = std::make_shared<Keys>(0);  // not before, as thousands of followed files may be empty
    return keys_;
  }

  void renew_keys_above(std::size_t bytes) {
    const std::scoped_lock lock(keys_mutex_);
    if (keys_->names.bytes() > bytes) keys_ = std::make_shared<Keys>(keys_->generation + 1);
  }

  SortSpace& space_;
  RecordingHandler handle_;
  ReadListeners listeners_;
  mutable std::mutex keys_mutex_;
  mutable std::shared_ptr<Keys> keys_;
  PieceJoiner joiner_;
  boost::unordered_flat_map<StreamKey, std::unique_ptr<OpenDump>> open_;  // null between a rank's dumps
  std::map<std::optional<int>, std::vector<StreamKey>> opening_order_;    // of each rank's open dumps
  std::map<StreamKey, OpenLine> open_lines_;
  std::uint64_t first_line_ = 1;  // of the next block
  bool text_is_at_line_start_ = true;
};

}  // namespace

std::unique_ptr<Reader> make_reader(SortSpace& space, RecordingHandler handle, ReadListeners listeners) {
  return std::make_unique<LogReader>(space, std::move(handle), std::move(listeners));
}

}  // namespace ada::ge
