#pragma once

#include <cstdint>

#include "stages/settings/options.hpp"

namespace ada::profiler {

enum class Origin : std::uint8_t {
  options,   // a bare object, as passed to _ExperimentalConfig
  config,    // profiler_config.json, which steers the dynamic profiler
  info,      // profiler_info*.json, which records a finished run
  mindspore  // either file as MindSpore has it; its values are shown as written
};

struct Change {
  std::string option;
  std::optional<Json> given;  // nothing if the default was changed
  std::string reason;
};

struct Settings {
  Origin origin = Origin::options;
  Json given = Json::object();      // the known options of the document, as written
  Json effective = Json::object();  // every experimental option, and what else the origin has
  std::vector<Change> changes;      // at most one for an option
  std::vector<std::string> warnings;
};

// What the profiler makes of a document. The file's name decides its origin, or else its keys do.
// Throws a ContentError for one that the profiler would not use at all.
Settings resolve(const Json& document, std::string_view file_name = {});

}  // namespace ada::profiler
