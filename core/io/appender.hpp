#pragma once

#include <sys/types.h>

#include <future>

#include "core/io/file.hpp"

namespace ada {

// Writes an empty file from front to back, and lightens the kernel's work once the file is large. All that
// it asks of the file system beyond writing is advice, which may go unheeded.
class Appender {
 public:
  struct Sizes {
    off_t reservation = off_t{4} << 20;
    off_t cached = off_t{1} << 30;  // of all that the process writes, before any is released
    off_t release = off_t{32} << 20;
  };

  // `file` outlives it.
  Appender(const File& file, Sizes sizes) : file_(file), sizes_(sizes) {}

  void write(std::string_view bytes);
  // Gives back the space that is left over.
  void finish() const;

 private:
  void reserve(off_t end);
  void release_behind();

  const File& file_;
  Sizes sizes_;
  off_t size_ = 0;
  off_t reserved_ = 0;
  off_t released_ = 0;
  std::future<void> releasing_;
};

}  // namespace ada
