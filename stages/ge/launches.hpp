#pragma once

#include <cstdint>
#include <optional>

#include "grammars/ge/events.hpp"

namespace ada::ge {

enum class ExecutionType : std::uint8_t {
  none,
  subgraph,
  aicore_atomic_clean,
  aicore_single_op,
  aicore_type_3,
  aicpu_single_op,
  aicpu_type_3,
  others
};

// What an execution has launched, which decides its type and its owner.
class Launches {
 public:
  void add(EventRole role, NameId owner);
  void add(const Launches& inner);

  [[nodiscard]] bool empty() const { return !first_owner_; }
  // The op, if all launches are of one.
  [[nodiscard]] std::optional<NameId> only_owner() const {
    return has_several_owners_ ? std::nullopt : first_owner_;
  }
  [[nodiscard]] ExecutionType type() const;

 private:
  void add_owner(NameId owner);

  std::int64_t aicore_ = 0;
  std::int64_t atomic_ = 0;
  std::int64_t aicpu_ = 0;
  std::optional<NameId> first_owner_;
  bool has_several_owners_ = false;
  bool syncs_ = false;
};

}  // namespace ada::ge
