#include "core/model/problems.hpp"

#include <algorithm>

namespace ada {
namespace {

constexpr std::size_t most_problem_details = 4;

}  // namespace

std::string Problem::text() const {
  std::string text(kind->help);
  for (std::size_t i = 0; i < details.size(); ++i)
    text.append(i == 0 ? " (" : "; ").append(i < most_problem_details ? details[i] : "and more");
  return details.empty() ? text : text + ')';
}

void Problems::add(const ProblemKind& kind, std::uint64_t line, std::int64_t count) {
  add({.kind = &kind, .count = count, .first_line = line});
}

void Problems::add(const Problem& problem) {
  if (problem.count <= 0) return;
  auto known = std::ranges::find(problems_, problem.kind, &Problem::kind);
  if (known == problems_.end())
    known = problems_.insert(known, {problem.kind, 0, problem.first_line, Loss::none});
  known->count += problem.count;
  known->first_line = std::min(known->first_line, problem.first_line);
  if (problem.loss != Loss::none && problem.loss != known->loss)
    known->loss = known->loss == Loss::none ? problem.loss : Loss::both;
  for (const std::string& detail : problem.details) {
    if (known->details.size() <= most_problem_details) known->details.push_back(detail);
  }
}

void Problems::add(const Problems& others) {
  for (const Problem& problem : others) add(problem);
}

bool Problems::has_lost(Loss side) const {
  return std::ranges::any_of(problems_, [side](const Problem& problem) {
    return problem.loss == side || problem.loss == Loss::both;
  });
}

}  // namespace ada
