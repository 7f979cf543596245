#pragma once

#include <map>

#include "stages/reduce/profile.hpp"

namespace ada {

// Adds up DeviceTime from rows in report order.
class DeviceTimeBuilder {
 public:
  explicit DeviceTimeBuilder(const Catalog& catalog);

  void add(const Row& row) {
    Device* device = by_track_[row.track];
    if (device == nullptr) return;
    device->start = std::min(device->start, row.start);
    device->any.add(row.start, row.end);
    if (catalog_.traits(row.event).phase == Phase::compute) device->computing.add(row.start, row.end);
  }

  [[nodiscard]] DeviceTime result() const;

 private:
  struct Device {
    Nanos start = forever;
    IntervalUnion<> any;
    IntervalUnion<> computing;
  };

  const Catalog& catalog_;
  std::map<int, Device> devices_;
  std::vector<Device*> by_track_;  // null on the host
};

}  // namespace ada
