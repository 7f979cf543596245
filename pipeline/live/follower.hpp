#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>

#include "pipeline/discovery/placement.hpp"
#include "pipeline/graph/read_recordings.hpp"

namespace ada {

struct FollowHooks {
  std::function<void(const Task&, Recording&, std::int64_t number)> on_recording;
  std::function<ReadListeners(const Task&)> listeners;    // for each new reader
  std::function<void(const std::exception&)> on_failure;  // following goes on
  std::function<void(const std::string&)> on_note;
  std::function<void()> on_idle;
  // Once it returns true, all that has been written so far is read, and the open dumps are handed over.
  std::function<bool()> should_stop;
};

// Follows GE logs by name, and folders for their logs, whether or not they exist yet.
// It returns at once if no path can be followed. It polls, as inotify is silent on NFS.
void follow(std::span<const std::string> paths, const std::optional<std::filesystem::path>& output,
            const ReportOptions& options, const Budget& budget, const FollowHooks& hooks);

}  // namespace ada
