#include <algorithm>
#include <random>

#include "pipeline/graph/thread_pool.hpp"
#include "stages/sort/span_store.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

namespace {

// Their kinds count up.
std::vector<Span> spans_with_ties() {
  std::mt19937 random(1);
  std::vector<Span> spans;
  for (KindId serial = 0; serial < 5000; ++serial) {
    const auto start = static_cast<Nanos>(random() % 300);
    spans.push_back({start, start + static_cast<Nanos>(random() % 3), serial, 0});
  }
  return spans;
}

std::vector<Span> in_report_order(std::vector<Span> spans) {
  std::ranges::reverse(spans);
  std::ranges::stable_sort(spans, precedes);
  return spans;
}

std::vector<Span> sorted_in(SortSpace& space, const std::vector<Span>& spans) {
  SpanStore store(space);
  for (const Span& span : spans) store.add(span);
  store.finish();
  std::vector<Span> read;
  SpanStore::Merger merger = store.read();
  for (auto some = merger.next(9); !some.empty(); some = merger.next(9))
    read.insert(read.end(), some.begin(), some.end());
  return read;
}

}  // namespace

TEST_CASE("a span store sorts alike in memory, spilled, and in several merge passes") {
  const std::vector<Span> spans = spans_with_ties();
  const std::vector<Span> sorted = in_report_order(spans);

  const Scratch temp;
  for (const std::size_t memory : {std::size_t{1} << 10, std::size_t{1} << 19, std::size_t{64} << 20}) {
    for (const std::size_t run_length : {1U, 7U, 10'000U}) {
      SortSpace space({.memory = memory, .temp_dir = temp.path(), .run_length = run_length});
      CHECK(std::ranges::equal(sorted_in(space, spans), sorted, {}, &Span::kind, &Span::kind));
      CHECK(list_files(temp.path()).empty());
    }
  }
}

TEST_CASE("records sort by a key, the later of equal ones first") {
  std::vector<Span> sorted = spans_with_ties();
  std::ranges::reverse(sorted);
  std::ranges::stable_sort(sorted, {}, &Span::end);
  const Scratch temp;
  for (const std::size_t run_length : {1U, 37U, 10'000U}) {
    SortSpace space({.memory = 1 << 19, .temp_dir = temp.path(), .run_length = run_length});
    ExternalSorter<Span, ByKey<&Span::end>> sorter(space);
    for (const Span& span : spans_with_ties()) sorter.add(span);
    sorter.finish();
    std::vector<Span> read;
    for (auto span = sorter.cursor(); span; span.advance()) read.push_back(*span);
    CHECK(std::ranges::equal(read, sorted, {}, &Span::kind, &Span::kind));
  }
}

TEST_CASE("runs sort alike on any number of threads") {
  const std::vector<Span> spans = spans_with_ties();
  for (const std::size_t threads : {1U, 2U, 8U}) {
    with_threads(threads, [&] {
      const Scratch temp;
      SortSpace space({.memory = 1 << 18, .temp_dir = temp.path(), .run_length = 100});
      CHECK(
          std::ranges::equal(sorted_in(space, spans), in_report_order(spans), {}, &Span::kind, &Span::kind));
    });
  }
}

TEST_CASE("a failure in a background job is thrown by the sorter") {
  struct FailingOrder : ReportOrder {
    static void sort(std::span<Span> /*spans*/) { throw std::bad_alloc(); }
  };
  const Scratch temp;
  SortSpace space({.temp_dir = temp.path(), .run_length = 8});
  ExternalSorter<Span, FailingOrder> sorter(space);
  const auto sort_three_runs = [&] {
    for (int i = 0; i < 24; ++i) sorter.add({});
  };
  CHECK_THROWS_AS(sort_three_runs(), std::bad_alloc);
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
      const std::vector<Span> sorted = in_report_order(spans);
      sort_run(spans);
      CHECK(std::ranges::equal(spans, sorted, {}, &Span::kind, &Span::kind));
    }
  }
}

}  // namespace ada::test
