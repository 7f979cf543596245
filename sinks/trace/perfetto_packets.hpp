#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/model/catalog.hpp"

// Perfetto's native trace, which is a series of TracePackets.
namespace ada::perfetto {

using Uuid = std::uint64_t;  // of a track; never 0
using FlowId = std::uint64_t;

// What tracks belong to.
struct Group {
  Uuid uuid = 0;
  std::int32_t pid = 0;  // 0 unless it is a process
};

// The bytes of one trace, and the ids that hold throughout it.
class Packets {
 public:
  Group add_group(std::string_view name);
  Group add_process(std::string_view name);
  Uuid add_thread(std::string_view name, std::int32_t tid, const Group& process);
  Uuid add_track(std::string_view name, const Group& group);
  Uuid add_counter(std::string_view name, const Group& group);

  // What has been encoded since it was last cleared.
  std::string& bytes() { return bytes_; }

 private:
  friend class Sequence;

  template <class Describe>
  Uuid add_descriptor(Describe describe);

  std::string bytes_;
  Uuid tracks_ = 0;
  std::int32_t processes_ = 0;
  std::uint32_t sequences_ = 0;
};

// Events that share a clock and a store of texts. Each time is stored as the step from the one before, so
// times must never fall.
class Sequence {
 public:
  explicit Sequence(Packets& packets);

  // Encodes what a slice shows, for use by any number of events. Each text is stored once, with the next
  // event. The category and the arguments must outlive this object.
  std::string make_label(std::string name, std::string_view category, std::span<const Argument> arguments);

  // A flow leads from the first slice that has its id to the second.
  void begin_slice(Nanos time, Uuid track, std::string_view label, std::span<const FlowId> flows = {});
  void end_slice(Nanos time, Uuid track);
  void add_instant(Nanos time, Uuid track, std::string_view label, std::span<const FlowId> flows = {});
  void set_counter(Nanos time, Uuid track, double value);

 private:
  template <class Text>
  using TextIds = boost::unordered_flat_map<Text, std::uint32_t, TextHash>;

  template <class Text>
  std::uint32_t intern(TextIds<Text>& ids, int table, Text text);
  template <class Describe>
  void add_event(Nanos time, int type, Uuid track, std::string_view label, Describe describe);
  void add_slice_event(Nanos time, int type, Uuid track, std::string_view label,
                       std::span<const FlowId> flows);

  std::string& bytes_;
  std::uint32_t id_;
  Nanos time_ = 0;
  TextIds<std::string> names_;
  TextIds<std::string_view> categories_;
  TextIds<std::string_view> argument_names_;
  TextIds<std::string_view> argument_values_;
  std::string unsent_texts_;
};

}  // namespace ada::perfetto
