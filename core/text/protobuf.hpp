#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// The wire format of Protocol Buffers: protobuf.dev/programming-guides/encoding. It is written out here
// because the light libraries for it are not packaged everywhere that ada-pa is built.
namespace ada::protobuf {

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, bytes = 2, fixed32 = 5 };

static_assert(std::endian::native == std::endian::little, "fixed-width fields are copied as they lie");

// Appends the fields of a message to a string.
class Writer {
 public:
  explicit Writer(std::string& bytes) : bytes_(bytes) {}

  // A nested message, or a packed list of numbers. It is written even if it stays empty. It ends with
  // this object, and `parent` must not be written to until then.
  Writer(Writer& parent, int field) : bytes_(parent.bytes_) {
    add_key(field, WireType::bytes);
    bytes_ += '\0';  // most messages are short, and their length fits in this byte
    content_start_ = bytes_.size();
  }

  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  ~Writer() noexcept(false) {
    if (content_start_ == 0) return;
    const std::size_t length = bytes_.size() - content_start_;
    if (length < 0x80) {
      bytes_[content_start_ - 1] = static_cast<char>(length);
      return;
    }
    std::string digits;
    append_varint(length, digits);
    bytes_.replace(content_start_ - 1, 1, digits);
  }

  // For the types bool, enum, int32, int64, uint32 and uint64.
  void add_varint(int field, std::integral auto value) {
    add_key(field, WireType::varint);
    add_element(value);
  }

  void add_fixed64(int field, std::uint64_t value) {
    add_key(field, WireType::fixed64);
    const auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
    bytes_.append(raw.data(), raw.size());
  }

  void add_double(int field, double value) { add_fixed64(field, std::bit_cast<std::uint64_t>(value)); }

  // For the types bytes and string. A string must be valid UTF-8.
  void add_bytes(int field, std::string_view value) {
    add_key(field, WireType::bytes);
    add_element(value.size());
    bytes_ += value;
  }

  // The next number of a packed list.
  void add_element(std::integral auto value) { append_varint(static_cast<std::uint64_t>(value), bytes_); }

 private:
  static void append_varint(std::uint64_t value, std::string& bytes) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }

  void add_key(int field, WireType type) { add_element(field << 3 | static_cast<int>(type)); }

  std::string& bytes_;
  std::size_t content_start_ = 0;  // 0 for the outermost message, which has no length
};

class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Field {
  int number = 0;
  WireType type = WireType::varint;
  std::uint64_t value = 0;  // of a varint, or the bits of a fixed-width field
  std::string_view bytes;   // of a string, a nested message or a packed list
};

// Reads the fields of a message, or the numbers of a packed list. Throws Malformed.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }

  std::optional<Field> next_field() {
    if (empty()) return std::nullopt;
    const std::uint64_t key = next_element();
    if (key >> 3 == 0 || key >> 32 != 0) throw Malformed("a field's number is out of range");
    Field field{.number = static_cast<int>(key >> 3), .type = static_cast<WireType>(key & 7)};
    if (field.type == WireType::varint) {
      field.value = next_element();
    } else if (field.type == WireType::bytes) {
      field.bytes = take(next_element());
    } else if (field.type == WireType::fixed64 || field.type == WireType::fixed32) {
      const std::string_view raw = take(field.type == WireType::fixed64 ? 8 : 4);
      raw.copy(reinterpret_cast<char*>(&field.value), raw.size());
    } else {
      throw Malformed("a field has an unknown type");
    }
    return field;
  }

  std::uint64_t next_element() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw Malformed("a number is too long");
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Malformed("a field is cut short");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace ada::protobuf
