#include "stages/ge/launches.hpp"

namespace ada::ge {

void Launches::add(EventRole role, NameId owner) {
  if (role == EventRole::sync) {
    syncs_ = true;
    return;
  }
  aicore_ += static_cast<int>(role == EventRole::aicore_launch);
  atomic_ += static_cast<int>(role == EventRole::atomic_launch);
  aicpu_ += static_cast<int>(role == EventRole::aicpu_launch);
  add_owner(owner);
}

void Launches::add(const Launches& inner) {
  aicore_ += inner.aicore_;
  atomic_ += inner.atomic_;
  aicpu_ += inner.aicpu_;
  syncs_ = syncs_ || inner.syncs_;
  has_several_owners_ = has_several_owners_ || inner.has_several_owners_;
  if (inner.first_owner_) add_owner(*inner.first_owner_);
}

void Launches::add_owner(NameId owner) {
  if (!first_owner_) first_owner_ = owner;
  has_several_owners_ = has_several_owners_ || first_owner_ != owner;
}

ExecutionType Launches::type() const {
  const std::int64_t count = aicore_ + atomic_ + aicpu_;
  if (count == 2 && atomic_ > 0) return ExecutionType::aicore_atomic_clean;
  if (count >= 2) return ExecutionType::subgraph;
  if (aicore_ == 1) return syncs_ ? ExecutionType::aicore_type_3 : ExecutionType::aicore_single_op;
  if (aicpu_ == 1) return syncs_ ? ExecutionType::aicpu_type_3 : ExecutionType::aicpu_single_op;
  return ExecutionType::others;
}

}  // namespace ada::ge
