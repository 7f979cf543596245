#include "core/text/protobuf.hpp"

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

namespace ada::test {

using namespace std::string_literals;

TEST_CASE("protobuf fields have the bytes that the encoding's specification gives them") {
  std::string bytes;
  protobuf::Writer message(bytes);
  SUBCASE("a number") {
    message.add_varint(1, 150);
    CHECK(bytes == "\x08\x96\x01");
  }
  SUBCASE("a negative number takes ten bytes") {
    message.add_varint(1, -2);
    CHECK(bytes == "\x08\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01");
  }
  SUBCASE("a string") {
    message.add_bytes(2, "testing");
    CHECK(bytes == "\x12\x07testing");
  }
  SUBCASE("a double, in a field whose key takes two bytes") {
    message.add_double(44, 1.0);
    CHECK(bytes == "\xe1\x02\0\0\0\0\0\0\xf0\x3f"s);
  }
  SUBCASE("a nested message") {
    protobuf::Writer(message, 3).add_varint(1, 150);
    CHECK(bytes == "\x1a\x03\x08\x96\x01");
  }
  SUBCASE("an empty message") {
    {
      const protobuf::Writer empty(message, 8);
    }
    CHECK(bytes == "\x42\0"s);
  }
  SUBCASE("a packed list") {
    {
      protobuf::Writer list(message, 6);
      for (const int number : {3, 270, 86942}) list.add_element(number);
    }
    CHECK(bytes == "\x32\x06\x03\x8e\x02\x9e\xa7\x05");
  }
}

TEST_CASE("protobuf messages read back at every width of their length") {
  constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();
  for (const std::size_t size : {0U, 116U, 117U, 128U, 16'384U, 3'000'000U}) {
    CAPTURE(size);
    std::string bytes;
    protobuf::Writer outer(bytes);
    {
      protobuf::Writer inner(outer, 1);
      inner.add_bytes(2, std::string(size, 'x'));
      inner.add_fixed64(3, largest - 1);
    }
    outer.add_varint(4, largest);

    protobuf::Reader reader(bytes);
    protobuf::Reader nested(reader.next_field().value().bytes);
    CHECK(nested.next_field().value().bytes.size() == size);
    CHECK(nested.next_field().value().value == largest - 1);
    CHECK(nested.empty());
    const protobuf::Field last = reader.next_field().value();
    CHECK(last.number == 4);
    CHECK(last.value == largest);
    CHECK_FALSE(reader.next_field().has_value());
  }
}

TEST_CASE("a protobuf field of 32 bits is read") {
  CHECK(protobuf::Reader("\x0d\x01\x02\x03\x04\x7f").next_field().value().value == 0x04030201);
}

TEST_CASE("a malformed protobuf field is refused") {
  for (const std::string& bytes : {"\x08"s, "\x08\x96"s, "\x12\x07test"s, "\x09\x01"s, "\x0b"s, "\0\0"s,
                                   "\x08" + std::string(10, '\xff') + "\x01",
                                   "\x12" + std::string(9, '\xff') + "\x01", "\x80\x80\x80\x80\x10\x01"s}) {
    CHECK_THROWS_AS(protobuf::Reader(bytes).next_field(), protobuf::Malformed);
  }
}

}  // namespace ada::test
