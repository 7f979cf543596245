#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>

namespace ada {

// Groups a log with the names that rotation gives it: train.log.1, train.log.2.gz, train.log-20240131,
// train.1.log, old/train.log.1. A dump is reported once in a family. Paths are absolute.
class LogFamilies {
 public:
  struct Membership {
    std::uint64_t family;
    bool is_rotated;  // the log that it was rotated from is followed too
  };

  // Add all the logs that were found together before asking about any. Returns false if it is known.
  bool add(const std::filesystem::path& log);
  // `former` is the family that had the file under another name, if any did.
  Membership join(const std::filesystem::path& log, std::optional<std::uint64_t> former = {});

 private:
  [[nodiscard]] std::optional<std::uint64_t> family_near(const std::filesystem::path& folder,
                                                         const std::filesystem::path& name) const;

  // Paths and names are kept as hashes, since there may be tens of thousands.
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> by_path_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> by_name_;
};

}  // namespace ada
