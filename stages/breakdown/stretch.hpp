#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "core/text/hash.hpp"
#include "stages/attribute/filter.hpp"
#include "stages/model/iteration.hpp"

// A device's time is cut into stretches. Each is booked by itself, on any thread, and their results add up.
namespace ada::booking {

// Of the tasks that run at once, the instant goes to the first class.
enum class TaskClass : std::uint8_t {
  heavy,       // a matmul or an attention
  kernel,      // any other kernel that computes
  exchange,    // a kernel that waits for other ranks
  collective,  // communication
  none         // the device is free
};

// What an instant was spent on.
enum class Slot : std::uint8_t {
  kernel,
  exchange,
  transfer,
  wait,
  bubble,
  unsplit,
  tiny_gap,  // as short as the gaps between the kernels of a graph
  short_gap,
  long_gap
};

constexpr TimePart part_of(Slot slot) {
  if (slot <= Slot::exchange) return TimePart::computing;
  return slot <= Slot::unsplit ? TimePart::communication : TimePart::free;
}

struct Task {
  Nanos start;
  Nanos end;
  Nanos transfer_from;  // a collective moves its data from here on
  std::uint64_t index;  // in the TaskList
  std::uint32_t signature;
  NameId group;  // of a collective
  TaskClass task_class;
  Slot slot;      // until `transfer_from`
  bool is_first;  // of its signature
};

// Why time is no part of the usual iteration.
enum class LeftOut : std::uint8_t { no, stall, between_requests };

struct SumKey {
  std::uint64_t run = 0;        // of kernels that could be fused; 0 for none
  std::uint32_t signature = 0;  // for a long gap, of the next task
  NameId group = no_name;
  IterationKind kind = IterationKind::outside;
  Slot slot = Slot::kernel;
  LeftOut left_out = LeftOut::no;
  bool has_other_shapes = false;  // rare shapes of a type share the sum of the first

  [[nodiscard]] auto fields() const { return std::tuple(run, signature, group, kind, slot, left_out); }
  bool operator==(const SumKey&) const = default;
  friend std::size_t hash_value(const SumKey& key) { return NumbersHash()(key.fields()); }
};

struct Sum {
  Nanos time = 0;
  std::int64_t count = 0;  // of tasks or gaps
  Window longest{0, 0};    // its longest unbroken stretch, the earliest of equals

  void add(const Sum& later) {
    time += later.time;
    count += later.count;
    if (later.longest.to - later.longest.from > longest.to - longest.from) longest = later.longest;
  }
};
using Sums = boost::unordered_flat_map<SumKey, Sum>;

// A stretch in which no kernel does work of its own.
struct Wait {
  Nanos start = 0;
  Nanos end = 0;
  Nanos free = 0;
  std::uint64_t iteration = 0;  // the latest that has begun, or else the first
  std::uint64_t pieces = 0;
  std::uint32_t next_signature = 0;
  bool has_next = false;
  bool is_next_new = false;
};

// What was booked during a wait, so that it can be booked again if the wait turns out to be a stall.
struct WaitPiece {
  SumKey key;
  Nanos time;
  std::uint64_t iteration;  // meaningless outside iterations
};

// Which waits may be stalls, and so are listed.
struct WaitSearch {
  Nanos shortest = forever;
  Nanos median_iteration = 0;
  bool only_longest_gaps = false;  // with too few iterations to know a usual wait
};

struct Stretch {
  Window window;
  std::vector<Task> tasks;  // by start; the first `carried` began in an earlier stretch
  std::size_t carried = 0;
  std::optional<Task> next;           // the first task after the window
  std::vector<Iteration> iterations;  // those that reach into the window; they get their times
  std::uint64_t first_iteration = 0;  // the place of the first in the list of all

  std::vector<std::uint64_t> runs;  // beside `tasks`

  Sums sums;
  std::vector<Wait> waits;
  std::vector<WaitPiece> pieces;  // of those waits, in order
};

// Gives each instant of the window to one task, or else to a gap.
void book(Stretch& stretch, WaitSearch search);

}  // namespace ada::booking
