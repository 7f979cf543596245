#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string_view>
#include <type_traits>

#include "grammars/capture/raw/host_records.hpp"
#include "stages/model/shared_keys.hpp"

namespace ada::capture::raw {

// It depends on scheduling, so nothing may be ordered by it.
using TextId = SharedNames::Id;
inline constexpr TextId no_text = 0;

// Names, and the descriptions that many records share, each kept once. Any thread may add and read them.
class Texts {
 public:
  Texts() { intern(""); }

  TextId intern(std::string_view text) const { return keys::intern(texts_, text); }
  std::string_view operator[](TextId id) const { return texts_.text(id); }

  template <class Value>
  TextId intern_value(const Value& value) const {
    static_assert(std::has_unique_object_representations_v<Value>);
    return intern(keys::bytes_of(value));
  }

  template <class Value>
  [[nodiscard]] Value value(TextId id) const {
    return keys::value_in<Value>(texts_.text(id));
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

// The names of one kind of number. All are added before any is asked for.
class NameTable {
 public:
  explicit NameTable(const Texts& texts) : texts_(texts) {}

  void add(std::uint64_t key, std::string_view name);
  [[nodiscard]] bool has(std::uint64_t key) const { return names_.contains(key); }

  // An unknown key is shown as `number`.
  [[nodiscard]] TextId find(std::uint64_t key, std::uint64_t number) const {
    const auto known = names_.find(key);
    return known == names_.end() ? texts_.intern(std::to_string(number)) : known->second;
  }
  TextId operator[](std::uint64_t key) const { return find(key, key); }

 private:
  const Texts& texts_;
  boost::unordered_flat_map<std::uint64_t, TextId> names_;
};

// Each level of CANN numbers its own types.
constexpr std::uint64_t type_key(Level level, std::uint32_t type) {
  return (std::uint64_t{static_cast<std::uint16_t>(level)} << 32U) | type;
}

// The capture's names for the numbers in its records.
struct Dictionary {
  void add_type(Level level, std::uint64_t type, std::string_view name);
  [[nodiscard]] RuntimeType runtime_type(std::uint64_t type) const;

  const Texts& texts;
  NameTable names{texts};
  NameTable python_names{texts};
  NameTable types{texts};  // by type_key()
  boost::unordered_flat_map<std::uint64_t, RuntimeType> runtime_types;
};

}  // namespace ada::capture::raw
