#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <vector>

#include "core/model/problems.hpp"
#include "stages/capture/raw/reading/events.hpp"
#include "stages/capture/raw/reading/listing.hpp"

namespace ada::capture::raw {

// What is known of a capture before its long series are read, and stays as it is while they are.
struct RawMetadata {
  struct GraphStream {
    Nanos from;
    Nanos to;
    std::uint32_t model;
  };

  struct Frequency {
    Nanos time;
    double megahertz;
  };

  // Reads the settings and the short series.
  RawMetadata(const std::filesystem::path& top, std::size_t piece_size, Problems& problems);

  [[nodiscard]] static bool reads(Content content);

  // Whether a record of the host can have this time. Only gross errors are found.
  [[nodiscard]] bool is_possible(Nanos start, Nanos end) const {
    return start >= 0 && start <= end && end - time_margin <= settings.end.value_or(forever) &&
           (end < settings.begin || !is_long_before(start));
  }
  [[nodiscard]] bool is_long_before(Nanos time) const { return time < settings.begin - time_margin; }

  // The captured graph of the tasks that were put on the stream at that time, or `none`.
  [[nodiscard]] std::uint32_t graph_of(StreamKey stream, Nanos time) const;
  // Of such a task, or null.
  [[nodiscard]] const Work* graph_kernel(StreamKey stream, std::uint16_t task, Nanos time) const;
  [[nodiscard]] double megahertz_at(std::uint16_t device, Nanos time) const;

  Listing listing;
  Settings settings;
  Texts texts;
  Dictionary dictionary{texts};
  bool has_wide_streams = false;
  std::map<StreamKey, std::vector<Nanos>> stream_ends;          // by the device's clock, in order
  std::map<std::uint16_t, std::vector<Frequency>> frequencies;  // by device, in order
  std::map<std::uint32_t, Hash> aicpu_kernel_streams;           // the group of each

 private:
  static constexpr Nanos time_margin = 600 * second;

  void check_files(Problems& problems) const;
  bool add(const Series& series, std::string_view record);
  void add_of_device(Content content, std::uint16_t device, Fields record);
  bool add_graph_kernel(const Series& series, std::string_view record);
  void settle_graphs();

  std::map<StreamKey, std::vector<GraphStream>> graph_streams_;
  std::vector<std::pair<Nanos, GraphStreamRecord>> graph_records_;
  boost::unordered_flat_map<std::pair<StreamKey, std::uint16_t>, Work> graph_kernels_;
  std::size_t kept_records_ = 0;
};

}  // namespace ada::capture::raw
