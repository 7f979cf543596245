#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "core/model/error.hpp"

// The envelope of a batch's files: a line with the version, then frames with checksums. See
// FORMAT.md.
namespace ada::batch {

inline constexpr std::int64_t version = 4;

// Written by a later release.
class NewerVersionError : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void refuse_corrupt(std::string_view fault);

std::string first_line();
// An empty frame ends a file.
std::string frame(std::string_view payload);

// Throws a ContentError for anything but a whole file, and a NewerVersionError.
class FrameReader {
 public:
  FrameReader(std::istream& bytes, const std::string& name);

  // Valid until the next call. Empty at the end.
  std::string_view next();

 private:
  std::uint64_t read_word();

  std::istream& bytes_;
  std::string payload_;
};

}  // namespace ada::batch
