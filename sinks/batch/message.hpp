#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/text/protobuf.hpp"
#include "core/text/text.hpp"
#include "sinks/batch/frames.hpp"

// Writes and reads structs as protobuf messages. A struct lists its fields once, in a function
// visit_fields(message, field), and the C++ type of each field decides how it is stored.
namespace ada::batch {

// What the reader accepts in a field.
struct FieldRule {
  std::int64_t least = 0;
  std::int64_t most = forever;
  bool is_raw = false;  // otherwise, the reader makes a string valid UTF-8
};

template <class Value>
concept StoredAsVarint =
    std::same_as<Value, std::int64_t> || std::same_as<Value, bool> || std::is_enum_v<Value>;

class FieldWriter {
 public:
  explicit FieldWriter(protobuf::Writer& message) : message_(message) {}

  template <class Value>
  void operator()(int number, const Value& value, FieldRule /*rule*/ = {}) {
    if constexpr (StoredAsVarint<Value>) {
      message_.add_varint(number, static_cast<std::int64_t>(value));
    } else if constexpr (std::same_as<Value, std::uint64_t>) {
      message_.add_fixed64(number, value);
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      message_.add_bytes(number, value);
    } else if constexpr (std::same_as<Value, std::vector<std::int64_t>>) {
      protobuf::Writer packed(message_, number);
      for (const std::int64_t item : value) packed.add_element(item);
    } else if constexpr (std::ranges::range<Value>) {
      for (const auto& item : value) (*this)(number, item);
    } else {
      protobuf::Writer nested(message_, number);
      visit_fields(value, FieldWriter(nested));
    }
  }

  template <class Value>
  void operator()(int number, const std::optional<Value>& value, FieldRule /*rule*/ = {}) {
    if (value) (*this)(number, *value);
  }

  // The numbers of a std::tie() are packed into one field.
  template <class... Numbers>
  void operator()(int number, std::tuple<Numbers&...> numbers) {
    protobuf::Writer packed(message_, number);
    std::apply([&](auto... item) { (packed.add_element(item), ...); }, numbers);
  }

 private:
  protobuf::Writer& message_;
};

inline std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) refuse_corrupt("a number is out of range");
  return value;
}

class PackedNumbers : public protobuf::Reader {
 public:
  using Reader::Reader;

  std::int64_t next(std::int64_t least = 0, std::int64_t most = forever) {
    return within(static_cast<std::int64_t>(next_element()), least, most);
  }
  std::size_t next_index(std::size_t size) {
    return static_cast<std::size_t>(next(0, static_cast<std::int64_t>(size) - 1));
  }
  void read(auto tied) {
    std::apply([this](auto&... number) { ((number = next()), ...); }, tied);
  }
};

// Holds one field of a message, and stores it in the member that has its number.
class FieldReader {
 public:
  explicit FieldReader(const protobuf::Field& field) : field_(field) {}

  // Calls `take` for each field. It may ignore fields, so a later release can add some.
  static void for_each(std::string_view message, const auto& take) {
    try {
      for (protobuf::Reader reader(message); const auto field = reader.next_field();)
        take(FieldReader(*field));
    } catch (const protobuf::Malformed& error) {
      refuse_corrupt(error.what());
    }
  }

  static void read_message(std::string_view bytes, auto& message) {
    for_each(bytes, [&](const FieldReader& field) { visit_fields(message, field); });
  }

  [[nodiscard]] int number() const { return field_.number; }
  [[nodiscard]] std::string_view bytes() const { return as(protobuf::WireType::bytes).bytes; }

  void operator()(int wanted, auto&& member, FieldRule rule = {}) const {
    if (wanted == number()) read(member, rule);
  }

 private:
  [[nodiscard]] const protobuf::Field& as(protobuf::WireType type) const {
    if (type != field_.type) refuse_corrupt("a field has the wrong type");
    return field_;
  }

  template <class Value>
  void read(Value& value, FieldRule rule) const {
    if constexpr (StoredAsVarint<Value>) {
      const auto stored = static_cast<std::int64_t>(as(protobuf::WireType::varint).value);
      value = static_cast<Value>(within(stored, rule.least, std::same_as<Value, bool> ? 1 : rule.most));
    } else if constexpr (std::same_as<Value, std::uint64_t>) {
      value = as(protobuf::WireType::fixed64).value;
    } else if constexpr (std::same_as<Value, std::string>) {
      value = rule.is_raw ? std::string(bytes()) : valid_utf8(bytes());
    } else if constexpr (std::same_as<Value, std::vector<std::int64_t>>) {
      for (PackedNumbers numbers(bytes()); !numbers.empty();) value.push_back(numbers.next());
    } else if constexpr (std::ranges::range<Value>) {
      read(value.emplace_back(), rule);
    } else {
      read_message(bytes(), value);
    }
  }

  template <class Value>
  void read(std::optional<Value>& value, FieldRule rule) const {
    read(value.emplace(), rule);
  }

  template <class Key, class Value>
  void read(std::map<Key, Value>& map, FieldRule rule) const {
    std::pair<Key, Value> entry;
    read(entry, rule);
    map.insert(std::move(entry));
  }

  template <class... Numbers>
  void read(std::tuple<Numbers&...>& numbers, FieldRule /*rule*/) const {
    PackedNumbers(bytes()).read(numbers);
  }

  protobuf::Field field_;
};

}  // namespace ada::batch
