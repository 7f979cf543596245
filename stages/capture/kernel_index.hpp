#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/model/catalog.hpp"
#include "stages/capture/gc_pauses.hpp"
#include "stages/capture/kernel_rows.hpp"

namespace ada::capture {

// The event of kernels whose core the table does not name.
inline constexpr std::string_view unknown_core = "kernel";

// One pipe's busy share, weighted by the kernels' durations.
struct PipeLoad {
  double busy = 0;
  double time = 0;
};

// The kernels of one type and input shape on one core.
struct Group {
  Kind kind;  // with the type as its op
  KindId kind_id;
  std::vector<PipeLoad> loads;  // by the pipe's place in Index::pipes; may be shorter
};

// A Place in numbers.
struct Lane {
  TrackId track;
  Part part;
  bool has_type;
  NameId device;  // all three in Index::labels
  NameId step;
  NameId model;
};

// What the spans of a table refer to. Everything is numbered in the order of the rows.
class Index {
 public:
  explicit Index(int capture_device);

  std::uint32_t add_group(const Work& work);
  std::uint32_t add_lane(const Place& place);
  std::uint32_t add_pause_lane(std::int64_t pid, gc::Alignment alignment);
  KindId add_named_kind(std::uint32_t group, std::string_view name);
  KindId add_pause_kind();
  std::size_t add_pipe(const std::string& pipe);

  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();
  std::vector<Group> groups;
  std::vector<std::uint32_t> group_of_kind;  // GC pauses, whose kind comes last, have none
  std::vector<Lane> lanes;
  std::vector<std::string> pipes;
  Names labels;

 private:
  KindId add_kind(const Kind& kind, std::uint32_t group);
  TrackId add_track(Track track);

  int capture_device_;
  std::map<std::pair<std::string, std::int64_t>, TrackId> tracks_;
};

}  // namespace ada::capture
