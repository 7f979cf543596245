#include "stages/sort/run_merger.hpp"

#include <queue>

namespace ada {

RunMerger::RunMerger(const RecordType& type, std::span<const SortedRun> runs, const SpillFile* file,
                     std::size_t read_length)
    : type_(type), file_(file), read_length_(read_length), waiting_(unopened(type, runs)) {
  admit_next_run();
}

RunMerger::RunMerger(RunMerger&&) noexcept = default;
RunMerger& RunMerger::operator=(RunMerger&&) noexcept = default;
RunMerger::~RunMerger() = default;

std::size_t RunMerger::overlap(const RecordType& type, std::span<const SortedRun> runs) {
  const auto ends_later = [&](const std::byte* a, const std::byte* b) { return type.precedes(b, a); };
  std::priority_queue<const std::byte*, std::vector<const std::byte*>, decltype(ends_later)> ends(ends_later);
  std::size_t most = 0;
  for (std::vector<Head> heads = unopened(type, runs); !heads.empty(); heads.pop_back()) {
    while (!ends.empty() && type.precedes(ends.top(), heads.back().next)) ends.pop();
    ends.push(heads.back().run->last.data());
    most = std::max(most, ends.size());
  }
  return most;
}

std::vector<RunMerger::Head> RunMerger::unopened(const RecordType& type, std::span<const SortedRun> runs) {
  std::vector<Head> heads;
  heads.reserve(runs.size());
  for (const SortedRun& run : runs) heads.push_back({run.first.data(), run.first.data(), &run});
  std::ranges::sort(heads, [&](const Head& a, const Head& b) { return goes_first(type, b, a); });
  return heads;
}

void RunMerger::admit_next_run() {
  if (waiting_.empty()) return;
  heads_.push_back(waiting_.back());
  waiting_.pop_back();
  std::ranges::push_heap(heads_, [this](const Head& a, const Head& b) { return goes_first(type_, b, a); });
}

[[gnu::noinline]] void RunMerger::load_leader() {
  Head& leader = heads_.front();
  const bool opens = leader.loaded == 0;
  if (leader.loaded < leader.run->bytes) {
    const std::span<const std::byte> records =
        leader.run->records.empty() ? read_on(leader) : leader.run->records;
    leader.next = records.data();
    leader.end = records.data() + records.size();
    leader.loaded += records.size();
  } else {
    buffers_.erase(leader.run);
    leader = heads_.back();
    heads_.pop_back();
  }
  sink_leader(type_);
  if (opens) admit_next_run();
}

std::span<const std::byte> RunMerger::read_on(const Head& head) {
  std::vector<std::byte>& buffer = buffers_[head.run];
  buffer.resize(std::min<std::uint64_t>(read_length_ * type_.size, head.run->bytes - head.loaded));
  file_->read(head.run->offset + head.loaded, buffer);
  return buffer;
}

}  // namespace ada
