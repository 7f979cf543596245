#include <algorithm>
#include <random>

#include "stages/pairer.hpp"
#include "stages/sketch.hpp"
#include "stages/sort_run.hpp"
#include "stages/span_store.hpp"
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
      SpanSpace space({.memory = memory, .temp_dir = temp.path(), .run_length = run_length});
      SpanStore store(space);
      for (const Span& span : spans) store.add(span);
      store.finish();
      std::vector<Span> read;
      RunMerger merger = store.read();
      for (auto some = merger.next(9); !some.empty(); some = merger.next(9)) {
        read.insert(read.end(), some.begin(), some.end());
      }
      CHECK(std::ranges::equal(read, sorted, {}, &Span::kind, &Span::kind));
      CHECK(list_files(temp.path()).empty());
    }
  }
}

TEST_CASE("a run sorts alike whether its spans are near their places, scattered, or crowded by an outlier") {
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

TEST_CASE("an End takes the latest Start of its own thread, else of any, however many are open") {
  std::mt19937 random(2);
  Pairer pairer;
  pairer.prepare(0);
  std::vector<OpenStart> model;
  for (std::uint64_t line = 1; line < 6000; ++line) {
    const auto thread = static_cast<std::int64_t>(random() % 200);
    if (random() % 10 < (line < 3000 ? 7U : 2U)) {
      model.push_back({.thread = thread, .line = line});
      pairer.open(0, model.back());
      continue;
    }
    const std::optional<OpenStart> closed = pairer.close(0, thread);
    REQUIRE(closed.has_value() == !model.empty());
    if (!closed) continue;
    auto wanted = std::ranges::find(model.rbegin(), model.rend(), thread, &OpenStart::thread);
    if (wanted == model.rend()) wanted = model.rbegin();
    REQUIRE(closed->line == wanted->line);
    model.erase(wanted.base() - 1);
  }
  CHECK(pairer.open_lines().size() == model.size());
}

TEST_CASE("percentiles are within 1% of the nearest rank, also after merging") {
  std::mt19937_64 random(3);
  std::vector<Nanos> values;
  std::array<Sketch, 3> parts;
  for (std::size_t i = 0; i < 3001; ++i) {
    values.push_back(static_cast<Nanos>(random() >> (1 + random() % 63)));
    parts.at(i % 3).add(values.back());
  }
  parts[0].merge(parts[2]);
  parts[0].merge(parts[1]);
  std::ranges::sort(values);
  for (int percent = 1; percent <= 100; ++percent) {
    const Nanos exact = values[(((values.size() * static_cast<std::size_t>(percent)) + 99) / 100) - 1];
    CHECK(std::abs(parts[0].percentile(percent, values.front(), values.back()) - exact) <= exact / 100);
  }
  CHECK(Sketch::bucket_of(forever) == Sketch::bucket_count - 1);
}

}  // namespace ada::test
