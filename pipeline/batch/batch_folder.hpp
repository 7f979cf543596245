#pragma once

#include <filesystem>
#include <optional>

#include "pipeline/batch/publisher.hpp"
#include "pipeline/batch/records.hpp"

namespace ada::batch {

// The state that a batch keeps in its output folder: a manifest, and a record for each input.
class Folder : public Store {
 public:
  explicit Folder(const std::filesystem::path& output) : path_(output / ".ada-pa") {}

  // Throws an Error if it is corrupt, and a NewerVersionError.
  [[nodiscard]] std::optional<Manifest> read_manifest() const;
  // Refuses to replace that of a newer release. Returns false if the folder had the same one.
  [[nodiscard]] bool write_manifest(const Manifest& manifest) const;

  // A committed record can be read once it and its reports are on the disk. This waits until all are.
  void finish() { publisher_.finish(); }

  std::unique_ptr<Draft> begin_record(const std::string& id) override;
  [[nodiscard]] std::unique_ptr<std::streambuf> open_record(const std::string& id) const override;
  [[nodiscard]] std::string name_of_record(const std::string& id) const override;
  [[nodiscard]] std::size_t count_records() const override;

 private:
  std::filesystem::path path_;
  Publisher publisher_{path_};
};

}  // namespace ada::batch
