#include "tests/properties/generators.hpp"

#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

namespace gen = rc::gen;
using Items = std::vector<Item>;

template <typename Number>
rc::Gen<Number> below(Number end) {
  return gen::resize(rc::kNominalSize, gen::inRange<Number>(0, end));
}

// Steps of 250 ns put durations on both sides of a microsecond.
rc::Gen<Nanos> steps(Nanos count) {
  return gen::map(below(count), [](Nanos step) { return 250 * step; });
}

rc::Gen<Item> records(const Strings& ops, const Strings& events, Nanos times) {
  return gen::build<Item>(
      gen::set(&Item::time, gen::map(steps(times), [](Nanos time) { return GeLog::epoch + time; })),
      gen::set(&Item::thread, gen::element(0, 0, 0, 1, 77)), gen::set(&Item::op, gen::elementOf(ops)),
      gen::set(&Item::event, gen::elementOf(events)), gen::set(&Item::style, below(1U << 20)));
}

Item as(Meaning meaning, Item item, Nanos later = 0) {
  item.meaning = meaning;
  item.time += later;
  return item;
}

Items span(const Item& item, Nanos length) {
  return {as(Meaning::start, item), as(Meaning::end, item, length)};
}

rc::Gen<Items> rough_pieces(const std::vector<std::optional<int>>& ranks) {
  const Strings ops{"", "", "[Add]", "[Model]", "[my op, \"v2\"\\[0]/卷积]"};
  const auto item = gen::build(records(ops, {"[Tiling]", "[Tiling]", "[OpExecute]", "[Compute]"}, 24),
                               gen::set(&Item::rank, gen::elementOf(ranks)),
                               gen::set(&Item::declared, gen::element(0, 0, 0, 1, -1, 5)));
  const auto single = [&](Meaning meaning, Nanos shift = 0) {
    return gen::map(item, [=](const Item& one) { return Items{as(meaning, one, shift)}; });
  };
  return gen::weightedOneOf<Items>({{30, gen::apply(span, item, steps(16))},
                                    {14, single(Meaning::start)},
                                    {14, single(Meaning::end, 3000)},
                                    {1, single(Meaning::start, -GeLog::epoch)},
                                    {1, single(Meaning::end, -GeLog::epoch)},
                                    {3, single(Meaning::instant)},
                                    {4, single(Meaning::header)},
                                    {3, single(Meaning::end_marker)},
                                    {2, single(Meaning::damaged)},
                                    {4, single(Meaning::other_text)}});
}

// Until now a header holds only its error. This adds the true count of the lines up to the next marker.
void count_records(Items& items) {
  std::map<std::optional<int>, Item*> headers;
  for (Item& item : items) {
    Item*& header = headers[item.rank];
    if (item.meaning == Meaning::header) header = &item;
    if (item.meaning == Meaning::end_marker) header = nullptr;
    if (header != nullptr && (item.is_record() || item.meaning == Meaning::damaged)) ++header->declared;
  }
  for (Item& item : items) item.declared = std::max<std::int64_t>(item.declared, 0);
}

rc::Gen<RoughLog> logs_of(const rc::Gen<Items>& piece) {
  return gen::map(gen::container<std::vector<Items>>(piece), [](const std::vector<Items>& pieces) {
    RoughLog log;
    for (const Items& items : pieces) log.items.insert(log.items.end(), items.begin(), items.end());
    count_records(log.items);
    return log;
  });
}

// Executions lie in slots of their own, so that two are nested or apart, as GE makes them.
Items execution(Item item, Nanos inset) {
  constexpr Nanos slot = 5000;
  item.time += inset + 1 - (item.time % slot);
  return span(item, slot - (2 * inset) - 2);
}

}  // namespace

rc::Gen<RoughLog> rough_logs() {
  return gen::oneOf(logs_of(rough_pieces({std::nullopt})), logs_of(rough_pieces({std::nullopt, 0, 11})));
}

rc::Gen<RoughLog> execution_logs() {
  constexpr Nanos times = 100;
  const Strings ops{"", "[Model]", "[Add]", "[Add_in_0]", "[Add_in_12]", "[Mul]", "[Mul_in_]"};
  const Strings events{"[Tiling]", "[Tiling]", "[CopyFlowLaunch]", "[SyncStream]", "[Compute]"};
  const Strings launches{"[LaunchKernelWithFlag]", "[AtomicLaunchKernelWithFlag]", "[AicpuLaunchCCKernel]",
                         "[LaunchHcomKernel]"};
  return logs_of(gen::weightedOneOf<Items>(
      {{3, gen::apply(execution, records({"[Model]"}, {"[Execute]"}, times), steps(3))},
       {3, gen::apply(span, records({"[Add]", "[Add_in_0]", "[Mul]"}, launches, times), steps(5))},
       {8, gen::apply(span, records(ops, events, times), steps(8))},
       {1, gen::apply(span, records(ops, events, times), steps(times))}}));
}

rc::Gen<Tear> tears() {
  return gen::build<Tear>(
      gen::set(&Tear::at, below<std::size_t>(100'000)),
      gen::set(&Tear::lost, gen::element<std::size_t>(0, 0, 1, 9, 60)),
      gen::set(&Tear::text, gen::elementOf(Strings{"\r", "\n", "7", "[", "] End", " 5%|# |\r", "x"})),
      gen::set(&Tear::repeats, gen::weightedElement<int>({{2, 0}, {6, 1}, {1, 200'000}})));
}

rc::Gen<Strings> tunings() {
  const auto flag = [](const std::string& name, const Strings& values) {
    return gen::map(gen::elementOf(values), [=](const std::string& value) { return name + value; });
  };
  return gen::apply([](const auto&... flags) { return Strings{flags...}; },
                    flag("--block-size=", {"100000", "1", "2", "7", "33", "64", "211", "1024"}),
                    flag("--run-length=", {"100000", "1", "2", "3", "10"}),
                    flag("--memory=", {"64M", "1K", "1K", "4K", "100K"}), flag("-j", {"1", "2", "3", "8"}));
}

void check_property(int cases, const std::function<void()>& property) {
  const std::string seed = environment("ADA_PA_SEED");
  rc::detail::TestParams params;
  params.seed = seed.empty() ? 1 : std::stoull(seed);
  params.maxSuccess = cases;
  rc::detail::TestListenerAdapter silent;
  const std::unordered_map<std::string, rc::detail::Reproduce> no_replays;
  const auto result =
      rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, params, silent, no_replays);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  CHECK_MESSAGE(result.is<rc::detail::SuccessResult>(), message.str());
}

}  // namespace ada::test
