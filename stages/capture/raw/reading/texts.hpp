#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstring>
#include <string_view>
#include <type_traits>

#include "core/model/shared_names.hpp"
#include "grammars/capture/raw/host_records.hpp"

namespace ada::capture::raw {

// It depends on scheduling, so nothing may be ordered by it.
using TextId = SharedNames::Id;
inline constexpr TextId no_text = 0;

// Names, and the descriptions that many records share, each kept once. Any thread may add and read them.
class Texts {
 public:
  Texts() { intern(""); }

  TextId intern(std::string_view text) const;
  std::string_view operator[](TextId id) const { return texts_.text(id); }

  template <class Value>
  TextId intern_value(const Value& value) const {
    static_assert(std::has_unique_object_representations_v<Value>);
    return intern({reinterpret_cast<const char*>(&value), sizeof value});
  }

  template <class Value>
  [[nodiscard]] Value value(TextId id) const {
    Value value{};
    std::memcpy(static_cast<void*>(&value), texts_.text(id).data(), sizeof value);
    return value;
  }

 private:
  mutable SharedNames texts_;
};

// What the runtime calls a task.
struct RuntimeType {
  enum class Use : std::uint8_t {
    other,
    kernel,
    kernel_of_node,  // only an op's call can name it
    sub_tasks,       // FFTS+: of an op or of a collective
    flip,            // the stream's task ids begin again
    stream_end,
    maintenance,  // has the id of the task that it is about
    profiling_start,
    profiling_stop,
    unknown
  };

  TextId name;
  TextId core;  // of a kernel
  Use use;
};

constexpr bool may_compute(RuntimeType::Use use) {
  using enum RuntimeType::Use;
  return use == kernel || use == kernel_of_node || use == sub_tasks || use == unknown;
}

// The capture's names for the numbers in its records. All are added before any is asked for.
class Dictionary {
 public:
  explicit Dictionary(const Texts& texts) : texts_(texts) {}

  void add_name(Hash hash, std::string_view name);
  void add_type(Level level, std::uint64_t type, std::string_view name);
  void add_python_name(std::uint64_t key, std::string_view name);

  [[nodiscard]] bool has_name(Hash hash) const { return names_.contains(hash); }
  [[nodiscard]] bool has_type(Level level, std::uint32_t type) const {
    return types_.contains(key_of(level, type));
  }
  [[nodiscard]] bool has_python_name(std::uint64_t key) const { return python_names_.contains(key); }

  // An unknown number is its own name.
  [[nodiscard]] TextId name(Hash hash) const { return find(names_, hash, hash); }
  [[nodiscard]] TextId type(Level level, std::uint32_t type) const {
    return find(types_, key_of(level, type), type);
  }
  [[nodiscard]] TextId python_name(std::uint64_t key) const { return find(python_names_, key, key); }
  [[nodiscard]] RuntimeType runtime_type(std::uint64_t type) const;

 private:
  using Table = boost::unordered_flat_map<std::uint64_t, TextId>;

  static std::uint64_t key_of(Level level, std::uint32_t type) {
    return (std::uint64_t{static_cast<std::uint16_t>(level)} << 32U) | type;
  }

  [[nodiscard]] TextId find(const Table& table, std::uint64_t key, std::uint64_t number) const {
    const auto known = table.find(key);
    return known == table.end() ? as_text(number) : known->second;
  }
  [[nodiscard]] TextId as_text(std::uint64_t number) const;
  void add(Table& table, std::uint64_t key, std::string_view name);

  const Texts& texts_;
  Table names_;
  Table types_;
  Table python_names_;
  boost::unordered_flat_map<std::uint64_t, RuntimeType> runtime_types_;
};

}  // namespace ada::capture::raw
