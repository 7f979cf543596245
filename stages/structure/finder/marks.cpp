#include "stages/structure/finder/marks.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "grammars/common/quantities.hpp"

namespace ada::structure {
namespace {

// The tasks that the host issued from this time on, until the next such.
struct HostPeriod {
  Nanos from;
  IterationKind kind;
  std::int64_t tokens;
};
using HostPeriods = LongList<HostPeriod>;

bool ends_a_step(std::string_view name) { return name.starts_with("Optimizer.step#"); }

std::optional<StepNumber> marked_iteration(std::string_view name) {
  constexpr std::string_view prefix = "Iteration ";
  return name.starts_with(prefix) ? parse_count(name.substr(prefix.size())) : std::nullopt;
}

// vLLM's, with or without a batch in its name or a file before it, and SGLang's. A draft model has its own.
bool is_a_pass(std::string_view name) {
  if (name.starts_with("step[")) return name.find("DRAFT") == std::string_view::npos;
  return name == "execute_model" || name.ends_with(": execute_model") ||
         (name.starts_with("execute_") && name.find("context_") != std::string_view::npos);
}

// From names such as execute_context_1(888)_generation_3(3), execute_891_context_1(…)_generation_3(…) and
// step[DECODE bs=32].
void read_batch(std::string_view name, HostPeriod& period) {
  static const RE2 requests(R"(context_(\d{1,9})\(.*generation_(\d{1,9})\()");
  static const RE2 all_tokens(R"((?:^execute_|toks=|DECODE bs=)(\d{1,9}))");
  static const RE2 tokens_by_kind(R"(context_\d+\((\d{1,9}).*generation_\d+\((\d{1,9}))");
  std::int64_t prompts = 0;
  std::int64_t decodes = 0;
  if (RE2::PartialMatch(name, requests, &prompts, &decodes)) {
    if (decodes > 0) period.kind = IterationKind::decode;
    if (prompts > 0) period.kind = decodes > 0 ? IterationKind::mixed : IterationKind::prefill;
  }
  if (period.kind == IterationKind::unknown) {
    if (name.starts_with("step[DECODE") || name.starts_with("step[TARGET_VERIFY"))
      period.kind = IterationKind::decode;
    if (name.starts_with("step[EXTEND")) period.kind = IterationKind::prefill;
    if (name.starts_with("step[MIXED")) period.kind = IterationKind::mixed;
  }
  if (period.tokens == 0 && !RE2::PartialMatch(name, all_tokens, &period.tokens) &&
      RE2::PartialMatch(name, tokens_by_kind, &prompts, &decodes))
    period.tokens = prompts + decodes;
}

enum class Edge : std::uint8_t { start, end };

// A range within another that passes the test is the same one.
template <class Test>
HostPeriods periods_of(const HostRanges& ranges, Test test, Edge edge, const Budget& budget) {
  HostPeriods periods(budget);
  if (ranges.spans == nullptr) return periods;
  Nanos open_until = -1;
  for (auto span = ranges.spans->cursor(); span; span.advance()) {
    const std::string_view name = ranges.catalog->ops[ranges.catalog->kinds()[span->kind].op];
    if (!test(name)) continue;
    const bool is_new = span->start >= open_until;
    open_until = std::max(open_until, span->end);
    HostPeriod period = is_new ? HostPeriod{span->start, IterationKind::unknown, 0} : periods.back();
    if (edge == Edge::end) period.from = open_until;
    if (is_a_pass(name)) read_batch(name, period);
    periods.set(periods.size() - (is_new ? 0 : 1), period);
  }
  return periods;
}

bool does_work(const DeviceView& view, const DeviceTask& task) {
  const Family family = view.family_of(task);
  return family == Family::matmul || family == Family::attention || family == Family::exchange;
}

bool holds_work(const DeviceView& view, TaskRange range) {
  bool found = false;
  view.for_each(range, [&](const DeviceTask& task, std::int64_t /*at*/) { found |= does_work(view, task); });
  return found;
}

// Kernels before the first start are the rest of an earlier iteration, unless they only prepare.
void add_start(const DeviceView& view, IterationStarts& starts, const IterationStart& start) {
  if (starts.empty() && holds_work(view, {0, start.task})) starts.push_back({0, Extent::partial});
  starts.push_back(start);
}

// A server calls its model with an empty batch too, and such a period opens nothing.
IterationStarts starts_in(const DeviceView& view, const HostPeriods& periods, const Budget& budget) {
  IterationStarts starts(budget);
  if (periods.empty()) return starts;
  const bool needs_work = holds_work(view, view.all());
  std::int64_t next = 0;
  std::optional<IterationStart> pending;
  view.for_each(view.all(), [&](const DeviceTask& task, std::int64_t at) {
    for (; task.issue != DeviceTask::not_issued && next < periods.size() && periods[next].from <= task.issue;
         ++next)
      pending = {.task = at, .kind = periods[next].kind, .tokens = periods[next].tokens};
    if (!pending || (needs_work && !does_work(view, task))) return;
    add_start(view, starts, *pending);
    pending.reset();
  });
  return starts;
}

}  // namespace

bool is_known_range(std::string_view name) {
  return ends_a_step(name) || is_a_pass(name) || marked_iteration(name);
}

IterationStarts starts_at_pattern(const DeviceView& view, const HostRanges& ranges,
                                  const NamePattern& pattern, const Budget& budget) {
  const auto matches = [&](std::string_view name) { return pattern.matches(name); };
  IterationStarts starts = starts_in(view, periods_of(ranges, matches, Edge::start, budget), budget);
  if (!starts.empty()) return starts;

  std::vector<std::optional<bool>> by_kind(view.index.signature_of_kind.size());
  view.for_each(view.all(), [&](const DeviceTask& task, std::int64_t at) {
    std::optional<bool>& begins = by_kind[task.kind];
    if (!begins) begins = matches(view.type_of(task.signature)) || matches(view.index.name_of(task.kind));
    if (*begins) add_start(view, starts, {.task = at});
  });
  return starts;
}

IterationStarts starts_at_steps(const DeviceView& view, const Budget& budget) {
  IterationStarts starts(budget);
  std::vector<std::pair<std::int64_t, StepNumber>> firsts;
  std::int64_t past_steps = 0;
  view.for_each_place([&](PlaceId place, const TaskList::OfPlace& tasks) {
    const StepNumber step = view.index.catalog->places[place].step;
    if (step == no_step) return;
    firsts.emplace_back(tasks.first, step);
    past_steps = std::max(past_steps, tasks.last + 1);
  });
  std::ranges::sort(firsts);
  boost::unordered_flat_set<StepNumber> seen;
  for (const auto& [task, step] : firsts) {
    if (seen.insert(step).second) add_start(view, starts, {.task = task, .number = step});
  }
  if (!starts.empty() && past_steps < view.all().to)
    starts.push_back(
        {past_steps, holds_work(view, {past_steps, view.all().to}) ? Extent::partial : Extent::none});
  return starts;
}

IterationStarts starts_at_device_marks(const DeviceView& view, const HostRanges& ranges,
                                       const Budget& budget) {
  IterationStarts starts(budget);
  if (ranges.spans == nullptr) return starts;
  std::int64_t at = 0;
  for (auto span = ranges.spans->cursor(); span; span.advance()) {
    const SpanKind& kind = ranges.catalog->kinds()[span->kind];
    const std::optional<StepNumber> number = marked_iteration(ranges.catalog->ops[kind.op]);
    if (!number) continue;
    while (at < view.all().to && view[at].start < span->start) ++at;
    // A user's range of that name is in the host's time, and its tasks have launches.
    if (at == view.all().to || view[at].start >= span->end || view[at].issue != DeviceTask::not_issued)
      continue;
    if (starts.empty() || starts.back().task < at)
      add_start(view, starts, {.task = at, .number = *number, .ends_with_its_tasks = true});
  }
  return starts;
}

IterationStarts starts_at_ranges(const DeviceView& view, const HostRanges& ranges, const Budget& budget) {
  const HostPeriods ends = periods_of(ranges, ends_a_step, Edge::end, budget);
  if (ends.empty()) return starts_in(view, periods_of(ranges, is_a_pass, Edge::start, budget), budget);

  HostPeriods periods(budget);
  periods.push_back({0, IterationKind::unknown, 0});
  for (const HostPeriod end : ends.all()) periods.push_back(end);
  IterationStarts starts = starts_in(view, periods, budget);
  if (!starts.empty() && view[starts.back().task].issue >= ends.back().from)
    starts.set(starts.size() - 1, {starts.back().task, Extent::partial});
  return starts;
}

}  // namespace ada::structure
