#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "stages/structure/families.hpp"
#include "stages/structure/order/sequence.hpp"
#include "stages/tasks/task_index.hpp"
#include "stages/tasks/task_list.hpp"

namespace ada::structure {

// Indices into a TaskList.
struct TaskRange {
  std::int64_t from = 0;
  std::int64_t to = 0;  // the first that is not in it
};

// A profile's tasks as the model sees them: those of the device that has the most, with what each does.
class DeviceView {
 public:
  DeviceView(const TaskIndex& its_index, const TaskList& tasks);

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] TaskRange all() const { return {0, static_cast<std::int64_t>(tasks_.size())}; }
  [[nodiscard]] DeviceTask operator[](std::int64_t at) const {
    return tasks_[static_cast<std::uint64_t>(at)];
  }

  [[nodiscard]] bool has_replays() const { return tasks_.has_replays(); }

  // The tasks that start within this time.
  [[nodiscard]] TaskRange during(Nanos from, Nanos to) const;

  // Whether a place holds the device's kernels or collectives. Those of the host are added later.
  [[nodiscard]] bool counts(PlaceId place) const { return place < counts_.size() && counts_[place]; }

  // Hands over the device's kernels and collectives, each with its index.
  template <class Handler>
  void for_each(TaskRange range, Handler handle) const {
    for (std::int64_t at = range.from; at < range.to; ++at) {
      if (const DeviceTask task = (*this)[at]; counts_[task.place]) handle(task, at);
    }
  }

  // The same for the places of those tasks.
  template <class Handler>
  void for_each_place(Handler handle) const {
    for (PlaceId place = 0; place < counts_.size(); ++place) {
      if (counts_[place] && tasks_.of_place(place).count > 0) handle(place, tasks_.of_place(place));
    }
  }

  [[nodiscard]] bool computes(const DeviceTask& task) const {
    return index.places[task.place].role == TaskRole::computing;
  }
  [[nodiscard]] Family family_of(const DeviceTask& task) const {
    return computes(task) ? signatures[task.signature].family : Family::communication;
  }
  [[nodiscard]] NameId type_id_of(std::uint32_t signature) const { return index.group_of(signature).type; }
  [[nodiscard]] std::string_view type_of(std::uint32_t signature) const {
    return index.catalog->ops[type_id_of(signature)];
  }

  // The kernels, and a pipeline's handovers. A stream without matmuls runs beside the model, so its kernels
  // turn up anywhere in a pass, and are left out.
  [[nodiscard]] Sequence sequence(const Budget& budget) const;

  struct SignatureFacts : KernelClass {
    std::uint32_t symbol = 0;
    std::int64_t rows = 0;  // of a matmul by a weight, or of what a sampler takes; 0 if not known
  };
  // The elements of that weight, or 0.
  [[nodiscard]] double weight_of(const SignatureFacts& facts) const { return weights_[facts.symbol]; }

  const TaskIndex& index;
  std::vector<SignatureFacts> signatures;  // beside those of the index

 private:
  void describe_signatures();

  [[nodiscard]] std::vector<bool> side_streams() const;  // by track
  [[nodiscard]] TrackId track_of(const DeviceTask& task) const {
    return index.catalog->places[task.place].track;
  }

  const TaskList& tasks_;
  int device_;
  std::vector<bool> counts_;     // by place
  std::vector<double> weights_;  // by symbol
};

}  // namespace ada::structure
