#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/model/catalog.hpp"
#include "stages/capture/gc_pauses.hpp"
#include "stages/capture/kernel_rows.hpp"
#include "stages/model/step_index.hpp"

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

// What a Place of the catalog means in a kernel table.
struct PlaceFacts {
  Part part;
  bool has_type;
  NameId device;  // all three in Index::labels
  NameId model;
};

// What a table holds, beyond the required columns.
struct Contents {
  bool steps = false;
  bool devices = false;
  bool models = false;
  bool types = false;  // in some row
  bool shapes = false;
  bool pipes = false;
  bool is_from_msprof = false;
  bool is_from_timeline = false;  // there is no table, and the rows are the timeline's tasks
};

// What the spans of a table refer to. Everything is numbered in the order of the rows.
class Index {
 public:
  Index(int capture_device, StepIndex& step_index);

  StepIndex& steps;

  std::uint32_t add_group(const Work& work);
  PlaceId add_place(const Position& position);
  PlaceId add_host_place(Track track, std::int64_t step = no_step);
  KindId add_named_kind(std::uint32_t group, std::string_view name, NameId arguments);
  KindId add_host_kind(const Kind& kind);
  std::size_t add_pipe(const std::string& pipe);

  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();
  std::vector<Group> groups;
  std::vector<std::uint32_t> group_of_kind;  // the host's kinds have none
  std::vector<PlaceFacts> places;            // beside those of the catalog
  std::vector<std::string> pipes;
  Names labels;
  Contents contents;

 private:
  static constexpr std::uint32_t no_group = ~std::uint32_t{0};

  KindId add_kind(const Kind& kind, std::uint32_t group);
  TrackId add_track(Track track);

  int capture_device_;
  std::map<std::pair<std::string, std::int64_t>, TrackId> tracks_;
};

}  // namespace ada::capture
