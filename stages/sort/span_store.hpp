#pragma once

#include "core/model/span.hpp"
#include "stages/sort/external_sorter.hpp"

namespace ada {

// Puts spans into report order. It is quickest for spans that come in order of their ends, as a log has them.
void sort_run(std::span<Span> spans);

struct ReportOrder {
  static bool precedes(const Span& a, const Span& b) { return ada::precedes(a, b); }
  static void sort(std::span<Span> spans) { sort_run(spans); }
};

// Any number of spans in report order, and the time that they cover.
class SpanStore : private ExternalSorter<Span, ReportOrder> {
 public:
  using ExternalSorter::Cursor;
  using ExternalSorter::cursor;
  using ExternalSorter::ExternalSorter;
  using ExternalSorter::finish;
  using ExternalSorter::Merger;
  using ExternalSorter::read;
  using ExternalSorter::size;

  [[gnu::always_inline]] void add(const Span& span) {
    ExternalSorter::add(span);
    cover(span.start, span.end, span.end - span.start);
  }

  // Takes over spans that were added after all of ours.
  void append(SpanStore&& later) {
    cover(later.earliest_start_, later.latest_end_, later.total_duration_);
    ExternalSorter::append(std::move(later));
  }

  // 0 if there is no span.
  [[nodiscard]] Nanos earliest_start() const { return size() == 0 ? 0 : earliest_start_; }
  [[nodiscard]] Nanos latest_end() const { return latest_end_; }

 private:
  void cover(Nanos start, Nanos end, Nanos duration) {
    earliest_start_ = std::min(earliest_start_, start);
    latest_end_ = std::max(latest_end_, end);
    if (__builtin_add_overflow(total_duration_, duration, &total_duration_)) refuse_durations();
  }

  [[noreturn]] static void refuse_durations();

  Nanos earliest_start_ = forever;
  Nanos latest_end_ = 0;
  Nanos total_duration_ = 0;  // bounded, so that no sum over these spans can overflow
};

}  // namespace ada
