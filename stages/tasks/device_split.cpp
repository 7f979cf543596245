#include "stages/tasks/device_split.hpp"

#include <algorithm>
#include <utility>

namespace ada {

std::map<int, Window> time_of_steps(const StepIndex& steps, const std::optional<StepRange>& chosen) {
  std::map<int, Window> windows;
  std::optional<int> ended;
  for (const auto& [key, extent] : steps.device_steps()) {
    const auto [device, step] = key;
    Window& window = windows.try_emplace(device, Window{forever, 0}).first->second;
    if (!chosen || chosen->holds(step)) {
      window.widen(extent);
    } else if (step > chosen->last && window.from != forever && std::exchange(ended, device) != device) {
      window.to = extent.from;
    }
  }
  for (auto& [device, window] : windows) window.to = std::max(window.from, window.to);
  return windows;
}

DeviceSplit::DeviceSplit(const TaskIndex& index, Window window, const std::map<int, Window>& of_steps)
    : index_(index), alone_(index.signatures.size()) {
  std::map<int, std::size_t> places;
  for (const Track& track : index.catalog->tracks) {
    const auto [place, is_new] = places.try_emplace(track.device, devices_.size());
    device_of_track_.push_back(place->second);
    if (!is_new) continue;
    const auto own = of_steps.find(track.device);
    const Window steps = own != of_steps.end() ? own->second : Window{0, of_steps.empty() ? forever : 0};
    devices_.push_back({.counted = {window.clamp(steps.from), window.clamp(steps.to)}});
  }
}

void DeviceSplit::add(const Row& row, TaskRole role) {
  Device& device = devices_[device_of_track_[row.track]];
  const Nanos from = device.counted.clamp(row.start);
  const Nanos to = device.counted.clamp(row.end);
  device.seen.widen({from, to});
  if (role == TaskRole::driver) return;
  book_alone(device, from);
  device.alone_from = std::max({device.alone_from, from, std::min(to, device.either.end())});
  if (to > device.either.end()) device.latest = index_.signature_of_kind[row.kind];
  device.either.add(from, to);
  if (role == TaskRole::computing) device.computing.add(from, to);
}

void DeviceSplit::book_alone(Device& device, Nanos until) {
  if (const Nanos time = std::min(until, device.either.end()) - device.alone_from; time > 0)
    alone_[device.latest] += time;
}

TimeOnDevices DeviceSplit::result() const {
  TimeOnDevices sum;
  for (const Device& device : devices_) {
    const Nanos span = std::max<Nanos>(0, device.seen.to - device.seen.from);
    sum = {saturating_add(sum.span, span), sum.computing + device.computing.length(),
           sum.communication + device.either.length() - device.computing.length(),
           saturating_add(sum.free, span - device.either.length())};
  }
  return sum;
}

std::vector<Nanos> DeviceSplit::time_alone() && {
  for (Device& device : devices_) book_alone(device, forever);
  return std::move(alone_);
}

}  // namespace ada
