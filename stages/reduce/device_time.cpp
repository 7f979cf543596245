#include "stages/reduce/device_time.hpp"

namespace ada {

DeviceTimeBuilder::DeviceTimeBuilder(const Catalog& catalog) : catalog_(catalog) {
  for (const Track& track : catalog.tracks)
    by_track_.push_back(track.on_device ? &devices_[track.device] : nullptr);
}

DeviceTime DeviceTimeBuilder::result() const {
  DeviceTime time;
  for (const auto& [number, device] : devices_) {
    if (device.start == forever) continue;
    ++time.devices;
    time.busy += device.computing.length();
    time.free = saturating_add(time.free, device.any.end() - device.start - device.any.length());
  }
  return time;
}

}  // namespace ada
