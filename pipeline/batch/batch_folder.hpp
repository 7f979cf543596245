#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/io/staged_file.hpp"
#include "sinks/batch/state.hpp"

namespace ada::batch {

// The state that a batch keeps in its output folder: a manifest, and a record for each input.
// Reading throws an Error for a file that is corrupt, and a NewerVersionError.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& output) : path_(output / ".ada-pa") {}

  [[nodiscard]] std::optional<Manifest> read_manifest() const;
  // Refuses to replace that of a newer release.
  void write_manifest(const Manifest& manifest) const;

  // Nothing if there is no record. `take`, if set, gets its dumps one at a time.
  std::optional<Head> read_record(
      const std::string& id,
      const std::function<void(const StoredDump&)>& take = {}) const;  // NOLINT(*-use-nodiscard)
  [[nodiscard]] std::filesystem::path record_path(const std::string& id) const;
  [[nodiscard]] std::size_t count_records() const;

 private:
  std::filesystem::path path_;
};

// Writes an input's record, which appears whole or not at all.
class RecordWriter {
 public:
  RecordWriter(const Folder& folder, const Head& head);

  void add(const DumpFacts& facts, const Profile& profile);
  void commit();

 private:
  void flush();

  std::filesystem::path path_;
  std::string pending_;
  std::optional<StagedFile> file_;  // opened late, which spares a descriptor
};

}  // namespace ada::batch
