#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// The profiler's binary records, as it writes them before any export: docs/reference/raw.md.
namespace ada::capture::raw {

static_assert(std::endian::native == std::endian::little,
              "Records are little-endian, as every Ascend host is.");

// The bytes of one record. Its decoder knows the size, and whoever cuts records sees to it.
class Fields {
 public:
  explicit Fields(const char* bytes) : bytes_(bytes) {}
  Fields(std::string_view record) : bytes_(record.data()) {}

  [[nodiscard]] std::uint8_t u8(std::size_t offset) const { return at<std::uint8_t>(offset); }
  [[nodiscard]] std::uint16_t u16(std::size_t offset) const { return at<std::uint16_t>(offset); }
  [[nodiscard]] std::uint32_t u32(std::size_t offset) const { return at<std::uint32_t>(offset); }
  [[nodiscard]] std::uint64_t u64(std::size_t offset) const { return at<std::uint64_t>(offset); }
  [[nodiscard]] std::int64_t i64(std::size_t offset) const { return at<std::int64_t>(offset); }

  [[nodiscard]] std::string_view bytes(std::size_t offset, std::size_t length) const {
    return {bytes_ + offset, length};
  }
  [[nodiscard]] Fields from(std::size_t offset) const { return Fields(bytes_ + offset); }

 private:
  template <class Number>
  [[nodiscard]] Number at(std::size_t offset) const {
    Number number{};
    std::memcpy(&number, bytes_ + offset, sizeof number);
    return number;
  }

  const char* bytes_;
};

// What the profiler writes for a context, a model or a rank that there is none of.
inline constexpr std::uint32_t none = 0xFFFF'FFFF;

}  // namespace ada::capture::raw
