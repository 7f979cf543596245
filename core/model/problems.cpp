#include "core/model/problems.hpp"

#include <algorithm>

namespace ada {

void Problems::add(const ProblemKind& kind, std::uint64_t line, std::int64_t count) {
  if (count <= 0) return;
  const auto known = std::ranges::find(problems_, &kind, &Problem::kind);
  if (known == problems_.end()) {
    problems_.push_back({&kind, count, line});
  } else {
    known->count += count;
    known->first_line = std::min(known->first_line, line);
  }
}

void Problems::add(const Problems& others) {
  for (const Problem& problem : others) add(*problem.kind, problem.first_line, problem.count);
}

}  // namespace ada
