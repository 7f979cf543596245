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

struct FilterOptions {
  Nanos from = 0;  // after the dump's first span
  Nanos to = forever;
  Nanos min_duration = 0;
  std::optional<std::string> op;  // RE2 patterns
  std::optional<std::string> event;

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
};

// Decides which attributed rows of one dump the reports get.
class Filter {
 public:
  Filter(const FilterOptions& options, const Catalog& catalog, Nanos first_start);

  [[nodiscard]] bool keeps_all() const { return keeps_all_; }
  [[nodiscard]] Window window() const { return window_; }

  [[nodiscard]] bool keeps(const Row& row) const {
    const bool is_in_window =
        (row.end > window_.from || row.start >= window_.from) && row.start <= last_start_;
    return is_in_window && row.duration() >= min_duration_ && (ops_[row.op] || ops_[row.owner]) &&
           events_[row.event];
  }

 private:
  bool keeps_all_;
  Window window_;
  Nanos last_start_;
  Nanos min_duration_;
  std::vector<bool> ops_;
  std::vector<bool> events_;
};

}  // namespace ada
