#include "sinks/batch/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <istream>

#include "core/text/hash.hpp"
#include "grammars/common/quantities.hpp"

namespace ada::batch {
namespace {

constexpr std::string_view magic = "ada-pa batch ";

static_assert(std::endian::native == std::endian::little, "words are stored as they are in memory");
using Word = std::array<char, 8>;

std::string word(std::uint64_t value) { return {std::bit_cast<Word>(value).data(), sizeof value}; }

}  // namespace

void refuse_corrupt(std::string_view fault) {
  throw ContentError(fmt::format("the batch state is corrupt: {}", fault),
                     "Run the batch again with --resume, which writes it again.");
}

std::string first_line() { return fmt::format("{}{}\n", magic, version); }

std::string frame(std::string_view payload) {
  return word(payload.size()).append(payload) + word(hash_of(payload));
}

FrameReader::FrameReader(std::istream& bytes, const std::string& name) : bytes_(bytes) {
  std::array<char, 40> buffer{};
  bytes_.getline(buffer.data(), buffer.size());
  const std::string_view line(buffer.data());
  const auto found =
      bytes_.good() && line.starts_with(magic) ? parse_count(line.substr(magic.size())) : std::nullopt;
  if (found.value_or(0) == 0) refuse_corrupt("its first line is not ours");
  if (*found > version) {
    throw NewerVersionError(
        fmt::format("{}: a newer ada-pa wrote this batch state (version {}; this one reads up to {})", name,
                    *found, version),
        "Upgrade ada-pa, or run the batch again into another folder.");
  }
}

std::string_view FrameReader::next() {
  payload_.clear();
  // In pieces, so that a false length cannot ask for memory.
  for (const std::uint64_t size = read_word(); payload_.size() < size;) {
    const std::size_t done = payload_.size();
    payload_.resize(done + std::min<std::uint64_t>(size - done, 1 << 20));
    if (!bytes_.read(&payload_[done], static_cast<std::streamsize>(payload_.size() - done)))
      refuse_corrupt("it is cut short");
  }
  if (read_word() != hash_of(payload_)) refuse_corrupt("a checksum is wrong");
  if (payload_.empty() && bytes_.peek() != std::istream::traits_type::eof())
    refuse_corrupt("bytes follow its end");
  return payload_;
}

std::uint64_t FrameReader::read_word() {
  Word bytes{};
  if (!bytes_.read(bytes.data(), bytes.size())) refuse_corrupt("it is cut short");
  return std::bit_cast<std::uint64_t>(bytes);
}

}  // namespace ada::batch
