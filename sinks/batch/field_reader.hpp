#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/text/protobuf.hpp"
#include "core/text/text.hpp"
#include "core/time/time.hpp"
#include "sinks/batch/frames.hpp"

// Reads the state's messages, and refuses what is out of range.
namespace ada::batch {

inline std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) refuse_corrupt("a number is out of range");
  return value;
}

// One field of a message. Asking for it as another type is a fault of the file.
class Field {
 public:
  explicit Field(const protobuf::Field& read) : number(read.number), read_(read) {}

  [[nodiscard]] std::int64_t count(std::int64_t least = 0, std::int64_t most = forever) const {
    return within(static_cast<std::int64_t>(as(Type::varint).value), least, most);
  }
  [[nodiscard]] bool flag() const { return count(0, 1) == 1; }
  [[nodiscard]] std::uint64_t word() const { return as(Type::fixed64).value; }
  [[nodiscard]] std::string_view bytes() const { return as(Type::bytes).bytes; }
  [[nodiscard]] std::string text() const { return valid_utf8(bytes()); }

  int number;

 private:
  using Type = protobuf::WireType;

  [[nodiscard]] const protobuf::Field& as(Type type) const {
    if (type != read_.type) refuse_corrupt("a field has the wrong type");
    return read_;
  }

  protobuf::Field read_;
};

// Fields that `take` does not know are passed over, so a later release may add some.
template <class Take>
void for_each_field(std::string_view message, const Take& take) {
  try {
    for (protobuf::Reader reader(message); const auto field = reader.next_field();) take(Field(*field));
  } catch (const protobuf::Malformed& error) {
    refuse_corrupt(error.what());
  }
}

class PackedNumbers {
 public:
  explicit PackedNumbers(std::string_view bytes) : reader_(bytes) {}

  [[nodiscard]] bool empty() const { return reader_.empty(); }
  std::int64_t next(std::int64_t least = 0, std::int64_t most = forever) {
    return within(static_cast<std::int64_t>(reader_.next_element()), least, most);
  }
  std::uint64_t next_unchecked() { return reader_.next_element(); }
  std::size_t next_index(std::size_t size) {
    return static_cast<std::size_t>(next(0, static_cast<std::int64_t>(size) - 1));
  }

 private:
  protobuf::Reader reader_;
};

}  // namespace ada::batch
