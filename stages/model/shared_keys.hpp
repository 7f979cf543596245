#pragma once

#include <cstring>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "core/model/limits.hpp"
#include "core/model/shared_names.hpp"
#include "core/text/hash.hpp"

// Parsers that run side by side reduce what rows have in common to the id of a key: several texts in one,
// each behind its length.
namespace ada::keys {

using KeyLength = std::uint32_t;

inline SharedNames::Id intern(SharedNames& keys, std::string_view key) {
  const std::uint64_t hash = hash_of(key);
  if (const SharedNames::Id id = keys.find(key, hash); id != SharedNames::absent) return id;
  limits::name_bytes.check(keys.bytes());
  const SharedNames::Id id = keys.add(key, hash);
  limits::distinct_names.check(id);
  return id;
}

// The key lies in `scratch`.
inline std::string_view joined(std::initializer_list<std::string_view> texts, std::string& scratch) {
  std::size_t size = 0;
  for (const std::string_view text : texts) size += sizeof(KeyLength) + text.size();
  if (scratch.size() < size) scratch.resize(size);
  for (char* out = scratch.data(); const std::string_view text : texts) {
    const auto length = static_cast<KeyLength>(text.size());
    std::memcpy(out, &length, sizeof length);
    out += sizeof length + text.copy(out + sizeof length, text.size());
  }
  return {scratch.data(), size};
}

inline SharedNames::Id intern(SharedNames& keys, std::initializer_list<std::string_view> texts,
                              std::string& scratch) {
  return intern(keys, joined(texts, scratch));
}

template <class Value>
std::string_view bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value value_in(std::string_view bytes) {
  Value value{};
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  return value;
}

inline void append_text(std::string& key, std::string_view text) {
  key.append(bytes_of(static_cast<KeyLength>(text.size()))).append(text);
}

// Takes the first text off a key.
inline std::string_view next_text(std::string_view& key) {
  KeyLength length = 0;
  std::memcpy(&length, key.data(), sizeof length);
  const std::string_view text = key.substr(sizeof length, length);
  key.remove_prefix(sizeof length + length);
  return text;
}

// Turns shared ids, which depend on scheduling, into numbers in the order of the input.
class Renumbering {
 public:
  template <class Add>
  std::uint32_t operator()(SharedNames::Id id, Add add) {
    if (id >= numbers_.size()) numbers_.resize(id + 1, unknown);
    if (numbers_[id] == unknown) numbers_[id] = add();
    return numbers_[id];
  }

 private:
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};

  std::vector<std::uint32_t> numbers_;
};

}  // namespace ada::keys
