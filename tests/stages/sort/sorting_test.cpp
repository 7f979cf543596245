#include <algorithm>
#include <random>

#include "stages/sort/sort_run.hpp"
#include "stages/sort/span_store.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a span store sorts alike in memory, spilled, and in several merge passes") {
  std::mt19937 random(1);
  std::vector<Span> spans;
  for (KindId serial = 0; serial < 5000; ++serial) {
    const auto start = static_cast<Nanos>(random() % 300);  // many ties
    spans.push_back({start, start + static_cast<Nanos>(random() % 3), serial, 0});
  }
  std::vector<Span> sorted(spans.rbegin(), spans.rend());
  std::ranges::stable_sort(sorted, precedes);

  const Scratch temp;
  for (const std::size_t memory : {std::size_t{1} << 10, std::size_t{1} << 19, std::size_t{64} << 20}) {
    for (const std::size_t run_length : {1U, 7U, 10'000U}) {
      SortSpace space({.memory = memory, .temp_dir = temp.path(), .run_length = run_length});
      SpanStore store(space);
      for (const Span& span : spans) store.add(span);
      store.finish();
      std::vector<Span> read;
      SpanStore::Merger merger = store.read();
      for (auto some = merger.next(9); !some.empty(); some = merger.next(9)) {
        read.insert(read.end(), some.begin(), some.end());
      }
      CHECK(std::ranges::equal(read, sorted, {}, &Span::kind, &Span::kind));
      CHECK(list_files(temp.path()).empty());
    }
  }
}

TEST_CASE("a run sorts alike whether its spans are near their places, scattered, or squeezed by an outlier") {
  for (const unsigned longest : {3U, 5000U}) {
    for (const Nanos last_end : {Nanos{20'000}, forever}) {
      std::mt19937 random(longest);
      std::vector<Span> spans;
      for (KindId serial = 0; serial < 20'000; ++serial) {
        const Nanos end = 5000 + (serial / 2);
        spans.push_back({end - static_cast<Nanos>(random() % longest), end, serial, 0});
      }
      spans.push_back({last_end, last_end, 20'000, 0});
      spans.push_back({0, last_end, 20'001, 0});
      std::vector<Span> sorted(spans.rbegin(), spans.rend());
      std::ranges::stable_sort(sorted, precedes);
      sort_run(spans);
      CHECK(std::ranges::equal(spans, sorted, {}, &Span::kind, &Span::kind));
    }
  }
}

}  // namespace ada::test
