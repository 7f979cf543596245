#include <algorithm>
#include <ranges>
#include <span>

#include "tests/properties/model.hpp"

namespace ada::test::model {
namespace {

// One rank's items from the opening of a dump to its close. That is several dumps if some were cut.
class Stretch {
 public:
  // Whether it closes the stretch.
  bool add(Item item) {
    if (item.is_record() && !item.has_full_time() && has_full_times_) item.meaning = Meaning::damaged;
    has_full_times_ |= item.is_record() && item.has_full_time();
    if (item.meaning == Meaning::header || items_.empty()) firsts_.push_back(items_.size());
    items_.push_back(item);
    if (item.meaning != Meaning::end_marker) return false;
    decide();
    return count(latest(), Meaning::end_marker) >= count(latest(), Meaning::header);
  }

  void close(std::vector<Recording>& dumps) {
    decide();
    std::vector<Recording> own(firsts_.size());
    pair(own);
    firsts_.push_back(items_.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      describe(std::span(items_).subspan(firsts_[i], firsts_[i + 1] - firsts_[i]), own[i]);
      own[i].number = static_cast<int>(dumps.size());
      dumps.push_back(own[i]);
    }
  }

 private:
  using Items = std::span<const Item>;

  static std::int64_t count(Items items, Meaning meaning) {
    return std::ranges::count(items, meaning, &Item::meaning);
  }
  static std::int64_t records(Items items) { return std::ranges::count_if(items, &Item::is_record); }

  static std::optional<std::int64_t> declared(Items items) {
    std::optional<std::int64_t> sum;
    for (const Item& item : items) {
      if (item.meaning == Meaning::header) sum = sum.value_or(0) + item.declared;
    }
    return sum;
  }

  static void describe(Items items, Recording& dump) {
    const std::int64_t headers = count(items, Meaning::header);
    dump.rank = items.front().rank;
    dump.declared = declared(items);
    dump.records = records(items);
    dump.problems["missing_records"] = dump.declared.value_or(dump.records) - dump.records;
    dump.problems["extra_records"] = -dump.problems["missing_records"];
    dump.problems["damaged_lines"] = count(items, Meaning::damaged);
    dump.problems["no_end_marker"] =
        count(items, Meaning::end_marker) < std::max<std::int64_t>(headers, 1) ? 1 : 0;
    dump.problems["interleaved_dumps"] = headers > 1 ? headers : 0;
    std::erase_if(dump.problems, [](const auto& problem) { return problem.second <= 0; });
    interpret(dump.spans);
  }

  [[nodiscard]] Items latest() const { return Items(items_).subspan(firsts_.back()); }

  // Unless the latest header has exactly its lines, the headers share one dump.
  void decide() {
    if (records(latest()) + count(latest(), Meaning::damaged) != declared(latest())) firsts_.resize(1);
  }

  [[nodiscard]] std::size_t dump_at(std::size_t position) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(firsts_, position) - firsts_.begin()) - 1;
  }

  [[nodiscard]] std::optional<std::size_t> start_for(const Item& end,
                                                     const std::vector<std::size_t>& open) const {
    for (const bool any_thread : {false, true}) {
      for (const std::size_t position : std::views::reverse(open)) {
        const Item& start = items_[position];
        if (start.op == end.op && start.event == end.event && (any_thread || start.thread == end.thread))
          return position;
      }
    }
    return std::nullopt;
  }

  void add_span(std::size_t from, std::size_t to, Recording& dump) const {
    const Item& start = items_[from];
    const Item& end = items_[to];
    if (end.time < start.time) {
      ++dump.problems["negative_spans"];
    } else if (count(Items(items_).subspan(from, to - from), Meaning::damaged) > 0 ||
               start.has_full_time() != end.has_full_time()) {
      ++dump.problems["torn_spans"];
    } else {
      dump.spans.push_back({start.time, end.time, to, start.thread, start.op, start.event});
    }
  }

  void pair(std::vector<Recording>& dumps) const {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < items_.size(); ++at) {
      if (items_[at].meaning == Meaning::start) open.push_back(at);
      if (items_[at].meaning != Meaning::end) continue;
      if (const auto start = start_for(items_[at], open)) {
        std::erase(open, *start);
        add_span(*start, at, dumps[dump_at(at)]);
      } else {
        ++dumps[dump_at(at)].problems["unpaired_ends"];
      }
    }
    for (const std::size_t at : open) ++dumps[dump_at(at)].problems["unpaired_starts"];
  }

  std::vector<Item> items_;
  std::vector<std::size_t> firsts_;  // where each dump begins
  bool has_full_times_ = false;
};

std::vector<Recording> dumps_of_rank(const std::vector<Item>& items) {
  std::vector<Recording> dumps;
  std::optional<Stretch> open;
  for (const Item& item : items) {
    if (!open && (item.meaning <= Meaning::end || item.meaning == Meaning::header)) open.emplace();
    if (open && open->add(item)) {
      open->close(dumps);
      open.reset();
    }
  }
  if (open) open->close(dumps);
  return dumps;
}

}  // namespace

std::vector<Recording> dumps_of(const RoughLog& log) {
  std::map<std::optional<int>, std::vector<Item>> by_rank;
  for (const Item& item : log.items) by_rank[item.rank].push_back(item);
  std::vector<Recording> dumps;
  for (const auto& [rank, items] : by_rank)
    std::ranges::move(dumps_of_rank(items), std::back_inserter(dumps));
  return dumps;
}

}  // namespace ada::test::model
