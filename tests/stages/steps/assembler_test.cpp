#include "stages/steps/assembler.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// "number: start forward backward end, reduce points" for each step, and then "problem count" for each
// problem.
Strings assembled(const std::vector<step::Record>& records, bool skips_first_step = false) {
  Strings texts;
  Problems problems;
  step::Assembler assembler(skips_first_step, problems, [&](const step::Step& made) {
    texts.push_back(fmt::format("{}: {} {} {} {}, {}", made.number, made.start, made.forward, made.backward,
                                made.end, made.reduce_points.size()));
  });
  for (const step::Record& record : records) assembler.add(record);
  assembler.finish();
  for (const Problem& problem : problems)
    texts.push_back(fmt::format("{} {}", problem.kind->key, problem.count));
  return texts;
}

TEST_CASE("the assembler starts a step where the one before ended") {
  const std::vector<step::Record> records{{1, 10},   {3, 11}, {4, 12}, {2, 20},
                                          {255, 30}, {1, 35}, {2, 40}, {255, 50}};
  CHECK(assembled(records) == Strings{"1: 10 10 20 30, 2", "2: 30 35 40 50, 0"});
  CHECK(assembled(records, true) == Strings{"1: 30 35 40 50, 0"});
}

TEST_CASE("the assembler takes 255 for a reduce point if steps end with 65535") {
  CHECK(assembled({{1, 10}, {255, 11}, {2, 20}, {65'535, 30}}) == Strings{"1: 10 10 20 30, 1"});
}

TEST_CASE("the assembler counts what makes no step, and refuses a second job") {
  CHECK(assembled({{1, 10}, {255, 30}}) == Strings{"incomplete_steps 1"});
  CHECK(assembled({{1, 10}, {2, 20}}) == Strings{"unfinished_step 2"});
  CHECK(assembled({{900, 0}, {1, 10}, {900, 0}, {1, 15}, {2, 20}, {255, 30}}) ==
        Strings{"1: 15 15 20 30, 0", "lost_ends 1"});
  CHECK_THROWS_AS(assembled({{900, 0}, {901, 0}}), ContentError);
}

}  // namespace
}  // namespace ada::test
