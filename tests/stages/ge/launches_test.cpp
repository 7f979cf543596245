#include "stages/ge/launches.hpp"

#include <initializer_list>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

ge::ExecutionType type_with(std::initializer_list<ge::EventRole> roles) {
  ge::Launches launches;
  for (const ge::EventRole role : roles) launches.add(role, 1);
  return launches.type();
}

}  // namespace

TEST_CASE("launches decide an execution's type") {
  using enum ge::EventRole;
  using Type = ge::ExecutionType;
  CHECK(type_with({}) == Type::others);
  CHECK(type_with({atomic_launch}) == Type::others);
  CHECK(type_with({other_launch, sync}) == Type::others);
  CHECK(type_with({aicore_launch, other_launch}) == Type::aicore_single_op);
  CHECK(type_with({aicore_launch, sync}) == Type::aicore_type_3);
  CHECK(type_with({aicpu_launch}) == Type::aicpu_single_op);
  CHECK(type_with({sync, aicpu_launch}) == Type::aicpu_type_3);
  CHECK(type_with({atomic_launch, aicore_launch, sync}) == Type::aicore_atomic_clean);
  CHECK(type_with({aicore_launch, aicpu_launch}) == Type::subgraph);
  CHECK(type_with({atomic_launch, aicore_launch, aicore_launch}) == Type::subgraph);
}

TEST_CASE("an execution has an owner while all its launches, and those of inner ones, are of one op") {
  ge::Launches outer;
  outer.add(ge::EventRole::sync, 9);
  CHECK(outer.empty());

  ge::Launches inner;
  inner.add(ge::EventRole::aicore_launch, 4);
  outer.add(inner);
  CHECK(outer.only_owner() == 4);
  CHECK(outer.type() == ge::ExecutionType::aicore_type_3);

  outer.add(ge::EventRole::other_launch, 5);
  CHECK_FALSE(outer.only_owner());
}

}  // namespace ada::test
