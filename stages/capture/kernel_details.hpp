#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/sort/external_sorter.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// The rows of torch_npu's kernel_details.csv. The importers of raw data and of databases fill it, but only if
// that report is asked for.
class KernelDetails {
 public:
  static constexpr std::size_t most_counters = 32;
  static constexpr std::int64_t no_value = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t no_id = 0xFFFF'FFFF;

  // What many rows share. An empty text is not known. Shapes come without quotes.
  template <class Text>
  struct Description {
    Text name, type, state, core, blocks, mix_blocks, hf32;
    Text input_shapes, input_types, input_formats, output_shapes, output_types, output_formats;
  };

  // In thousandths of each column's unit, as the table has three decimals.
  using Counters = std::array<std::int64_t, most_counters>;

  static constexpr Counters no_counters() {
    Counters counters{};
    counters.fill(no_value);
    return counters;
  }

  struct Row {
    Nanos start;
    Nanos end;
    std::int64_t device;
    std::int64_t model = no_id;
    std::int64_t stream = no_id;
    std::int64_t task = no_id;
    std::int64_t context = no_id;
    std::uint32_t description;
    Counters counters = no_counters();

    [[nodiscard]] std::array<std::int64_t, 4> key() const { return {device, start, stream, task}; }
  };

  explicit KernelDetails(SortSpace& space) : rows(space) {}

  // Gives the recording a table, if the report is asked for. Otherwise it returns null.
  static KernelDetails* begin(const ImportTarget& target);
  // Null if no importer has filled one.
  static KernelDetails* of(const Recording& recording);

  // Returns the id for its rows, or nothing for a task that the vendor's table leaves out.
  std::optional<std::uint32_t> describe(const Description<std::string_view>& description);
  std::uint32_t describe_collective(std::string_view name, std::string_view type);

  // `name` is as in a database, such as aic_mac_time. Returns its place in Counters, or nothing for a counter
  // that the table leaves out.
  std::optional<std::size_t> add_counter(std::string_view name);

  Names texts;
  std::vector<Description<NameId>> descriptions;
  std::vector<std::string> counter_columns;
  std::vector<std::string> unfilled;  // each names columns that the input cannot give, and says why
  ExternalSorter<Row, ByKey<&Row::key>> rows;

 private:
  std::uint32_t add_description(const Description<std::string_view>& description);
};

}  // namespace ada::capture
