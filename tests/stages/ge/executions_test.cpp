#include "stages/ge/executions.hpp"

#include <initializer_list>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

struct NamedSpan {
  std::string_view op;
  std::string_view event;
  Nanos start;
  Nanos end;
};

// Takes one track's spans, in report order, through the rule.
class RuledSpans {
 public:
  RuledSpans(std::initializer_list<NamedSpan> spans, const Budget& budget = {}) {
    catalog_.add_track({});
    for (const NamedSpan& span : spans) {
      rows_.push_back({.start = span.start,
                       .end = span.end,
                       .index = rows_.size(),
                       .event = catalog_.add_event(span.event, ge::traits_of),
                       .owner = catalog_.ops.intern(span.op)});
    }
    const std::vector<Row> given = std::exchange(rows_, std::vector<Row>(spans.size()));
    const auto keep = [this](std::span<const Row> rows) {
      for (const Row& row : rows) rows_.at(row.index) = row;
    };
    SelfTimeSweep<ge::ExecutionRule> sweep({catalog_, {}, budget, keep});
    sweep.add(given);
    sweep.finish();
  }

  [[nodiscard]] Strings owners() const {
    Strings names;
    for (const Row& row : rows_) names.emplace_back(catalog_.ops[row.owner]);
    return names;
  }

  [[nodiscard]] ge::ExecutionType type_opened_by(std::size_t index) const {
    const Row& row = rows_.at(index);
    return row.opens_category ? static_cast<ge::ExecutionType>(row.category) : ge::ExecutionType::none;
  }

 private:
  Catalog catalog_;
  std::vector<Row> rows_;
};

}  // namespace

TEST_CASE("an execution that launches one op books [Model]'s spans to it, and only its own") {
  for (const Budget& budget : {Budget{}, Budget{.memory = 1024}}) {
    const RuledSpans spans({{"[Model]", "[Execute]", 0, 10},
                            {"[Model]", "[SelectAllocator]", 1, 2},
                            {"[Other]", "[Tiling]", 2, 3},
                            {"[Add]", "[LaunchKernelWithFlag]", 3, 4},
                            {"[Model]", "[FreeMemory]", 5, 10},
                            {"[Model]", "[FreeMemory]", 11, 12}},
                           budget);
    CHECK(spans.owners() == Strings{"[Add]", "[Add]", "[Other]", "[Add]", "[Add]", "[Model]"});
    CHECK(spans.type_opened_by(0) == ge::ExecutionType::aicore_single_op);
  }
}

TEST_CASE("of nested executions each has its own owner, and only the outermost has a type") {
  const RuledSpans spans({{"[Model]", "[Execute]", 0, 20},
                          {"[Model]", "[Execute]", 1, 5},
                          {"[Add]", "[LaunchKernelWithFlag]", 2, 3},
                          {"[Mul]", "[LaunchKernelWithFlag]", 6, 7}});
  CHECK(spans.owners() == Strings{"[Model]", "[Add]", "[Add]", "[Mul]"});
  CHECK(spans.type_opened_by(0) == ge::ExecutionType::subgraph);
  CHECK(spans.type_opened_by(1) == ge::ExecutionType::none);
}

TEST_CASE("an inner execution that launches nothing takes the outer one's owner") {
  const RuledSpans spans({{"[Model]", "[Execute]", 0, 20},
                          {"[Model]", "[Execute]", 1, 5},
                          {"[Model]", "[FreeMemory]", 2, 3},
                          {"[Mul]", "[AicpuLaunchCCKernel]", 6, 7}});
  CHECK(spans.owners() == Strings(4, "[Mul]"));
}

}  // namespace ada::test
