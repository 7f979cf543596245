#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "core/model/error.hpp"
#include "stages/model/reader.hpp"

namespace ada::capture {

// What a file of a capture holds. They are read in this order.
enum class FileKind : std::uint8_t { kernel_table, json_timeline, database, memory_table };

struct CaptureFile {
  std::filesystem::path path;
  FileKind kind;
};

// Reads the files of one kind. All importers of a capture fill the same dump, which none hands over.
class Importer : public Reader {
 public:
  // After each of its files.
  virtual void end_file() {}

  // Set if a file is not of the importer's kind at all. A capture that has a kernel table does without that
  // file.
  std::optional<ContentError> refusal;
};

}  // namespace ada::capture
