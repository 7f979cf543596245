#pragma once

#include <cstddef>
#include <string_view>

namespace ada {

// A bound on something that the memory budget does not cover. docs/reference/limits.md lists them all.
struct Limit {
  std::size_t most;
  std::string_view what;

  void check(std::size_t count) const {
    if (count > most) [[unlikely]] {
      refuse();
    }
  }
  [[noreturn]] void refuse() const;
};

namespace limits {

inline constexpr Limit name_length{16'384, "bytes in a name (name length)"};
inline constexpr Limit distinct_names{2'000'000, "distinct names (pairs of op and event) in a dump"};
inline constexpr Limit name_bytes{std::size_t{256} << 20, "bytes of distinct names in a dump"};
inline constexpr Limit open_spans{1'000'000, "open spans (a Start with no End yet)"};
inline constexpr Limit nesting_depth{1'000'000, "levels of nesting depth"};
inline constexpr Limit threads{65'536, "threads in a dump"};
inline constexpr Limit ranks{16'384, "ranks in a log"};
inline constexpr Limit unfinished_lines{std::size_t{64} << 20,
                                        "bytes in lines that ranks have begun and not ended"};
inline constexpr Limit open_headers{16'384, "dump headers with no end marker between them"};
inline constexpr Limit columns{65'536, "columns in a table"};
inline constexpr Limit row_length{std::size_t{4} << 20, "bytes in a table's row"};
inline constexpr Limit step_records{500'000, "records in a step"};
inline constexpr Limit batch_inputs{1'000'000, "inputs in a batch"};
inline constexpr Limit job_ranks{262'144, "ranks in a job"};
inline constexpr Limit followed_logs{65'536, "files to follow"};
inline constexpr Limit event_length{std::size_t{1} << 20, "bytes in an event of a timeline"};
inline constexpr Limit json_depth{64, "levels of JSON depth"};

}  // namespace limits
}  // namespace ada
