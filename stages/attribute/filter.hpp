#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/catalog.hpp"

namespace re2 {
class RE2;
}

namespace ada {

enum class Side : std::uint8_t { host, device, both };

struct StepRange {
  std::int64_t first = 0;
  std::int64_t last = 0;

  [[nodiscard]] bool holds(std::int64_t step) const { return first <= step && step <= last; }
  bool operator==(const StepRange&) const = default;
};

struct FilterOptions {
  Nanos from = 0;  // after the recording's first span
  Nanos to = forever;
  Nanos min_duration = 0;
  std::optional<std::string> op;  // RE2 patterns
  std::optional<std::string> event;
  std::optional<StepRange> steps;
  std::optional<Side> side;

  // Whether it leaves out spans by what they are, so that time without them may not be idle.
  [[nodiscard]] bool selects_spans() const { return op || event || min_duration > 0; }
  [[nodiscard]] bool has_window() const { return from != 0 || to != forever; }
  // As the flags that would give it: "--op Add --step 3". Empty without a filter.
  [[nodiscard]] std::string text() const;

  bool operator==(const FilterOptions&) const = default;
};

// A user's pattern for names. With none, every name matches.
class NamePattern {
 public:
  // Throws a UsageError that says what is wrong with the pattern.
  explicit NamePattern(const std::optional<std::string>& pattern);

  // A name is tried with and without its brackets, so that ^Add$ finds [Add].
  [[nodiscard]] bool matches(std::string_view name) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

struct Window {
  Nanos from = 0;
  Nanos to = forever;

  [[nodiscard]] Nanos clamp(Nanos time) const { return std::clamp(time, from, to); }
  void widen(Window other) { *this = {std::min(from, other.from), std::max(to, other.to)}; }
};

// Decides which attributed rows of one recording the reports get.
class Filter {
 public:
  // --from and --to count from `origin`. `step_window` is the time of the options' steps.
  Filter(const FilterOptions& options, const Catalog& catalog, Nanos origin, Window step_window = {});

  [[nodiscard]] const FilterOptions& options() const { return options_; }
  [[nodiscard]] Nanos origin() const { return origin_; }

  [[nodiscard]] bool keeps_all() const { return keeps_all_; }
  [[nodiscard]] Window window() const { return window_; }
  // That of --from and --to alone.
  [[nodiscard]] Window time_window() const {
    return {options_.from == 0 ? 0 : saturating_add(origin_, options_.from),
            saturating_add(origin_, options_.to)};
  }

  [[nodiscard]] bool keeps(const Row& row) const { return is_in_scope(row) && selects(row); }

  // By what it is alone.
  [[nodiscard]] bool selects(const Row& row) const {
    return row.duration() >= options_.min_duration && (ops_[row.op] || ops_[row.owner]) && events_[row.event];
  }

  // By its time, step and side alone.
  [[nodiscard]] bool is_in_scope(const Row& row) const {
    return (row.end > window_.from || row.start >= window_.from) && row.start <= last_start_ &&
           places_[row.place];
  }

  // As totals count it: only its part within the window.
  [[nodiscard]] Row clipped(Row row) const {
    row.start = window_.clamp(row.start);
    row.end = window_.clamp(row.end);
    row.self = row.self_in_window;
    return row;
  }

 private:
  FilterOptions options_;
  Nanos origin_;
  Window window_;
  Nanos last_start_;

  std::vector<bool> ops_;
  std::vector<bool> events_;
  std::vector<bool> places_;
  bool keeps_all_;
};

}  // namespace ada
