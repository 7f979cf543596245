#include "tests/properties/rough_log.hpp"

#include <fmt/core.h>

#include <initializer_list>
#include <string_view>

#include "core/text/text.hpp"

namespace ada::test {
namespace {

using namespace std::string_view_literals;

// Draws choices from an item's style. Style 0 takes the first, and plainest, of each.
class Spelling {
 public:
  explicit Spelling(unsigned style) : left_(style) {}

  std::string_view one_of(std::initializer_list<std::string_view> choices) {
    const std::size_t index = left_ % choices.size();
    left_ /= choices.size();
    return choices.begin()[index];
  }

 private:
  std::size_t left_;
};

std::string label(const Item& item, Spelling& spelling) {
  if (!item.rank) return "";
  const auto form =
      spelling.one_of({"[rank{}]:", "[default{}]:", "[1,{}]<stdout>:", "[{}]<stdout>: ",
                       "[job@1,{}]<stdout>:", "{}: ", "  {}: ", "2026-01-05 10:00:00,123 [rank{}]: ",
                       "Sat Dec 26 05:17:03 2026[1,{}]<stdout>:", "web | [rank{}]:"});
  return fmt::format(fmt::runtime(form), *item.rank);
}

std::string record(const Item& item, Spelling& spelling) {
  const std::string_view op =
      item.op.empty()
          ? spelling.one_of({"UNKNOWN(-1)", "UNKNOWN(12)", "[]", "[UnknownNodeName]", "[UNKNOWN(3)]"})
          : item.op;
  std::string_view mark = item.meaning == Meaning::start ? "Start" : "End";
  if (item.meaning == Meaning::instant) mark = spelling.one_of({"", "UNKNOWN(2)"});
  return fmt::format("{} {} {} {} {}", item.time, item.thread, op, item.event, mark);
}

std::string body(const Item& item, Spelling& spelling) {
  switch (item.meaning) {
    case Meaning::header:
      return fmt::format(
          "{}, dump start, records num: {}",
          spelling.one_of({"Profiler version: 1.0", "ExecutorProfiler version: 2.0-SingleThread"}),
          item.declared);
    case Meaning::end_marker:
      return "Profiling dump end";
    case Meaning::damaged:
      return std::string(spelling.one_of({"[Tiling] End", "1700000000000000000 1 [Add] [Til", "dd]  Start",
                                          "1700000000000000000 1 [Add] [Tiling] Ended",
                                          "17000000000000000001700000000000000000 1 [Add] [Tiling] Start"}));
    case Meaning::other_text:
      return std::string(spelling.one_of({"", "epoch 3 loss 0.25", "\xff\xfe\0 [x]"sv, "1700000000000000000",
                                          "Profiler version: 1.0", "Start End [Start]"}));
    default:
      return record(item, spelling);
  }
}

bool can_share_a_line(const Item& item) { return item.meaning <= Meaning::end && item.has_full_time(); }

}  // namespace

std::string RoughLog::text() const {
  std::string text;
  bool at_line_start = true;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Item& item = items[i];
    Spelling spelling(item.style);
    if (at_line_start) text += label(item, spelling);
    text +=
        spelling.one_of({"", "", "", "\x1b[0m", "2024-05-01T10:00:00Z ", " 50%|##  | 5/10 [00:01<00:01]\r"});
    text += body(item, spelling);
    const std::string_view ending = spelling.one_of({"\n", "\n", "\n", "\r\n", "", " 60%|###  |\n"});
    const bool is_last = i + 1 == items.size();
    const bool may_go_on = can_share_a_line(item) &&
                           (is_last || (can_share_a_line(items[i + 1]) && items[i + 1].rank == item.rank));
    const bool must_end = item.meaning == Meaning::instant || (ending.empty() && !may_go_on && !is_last);
    text += must_end ? "\n" : ending;
    at_line_start = must_end || !ending.empty();
  }
  return text;
}

void Tear::apply(std::string& log) const {
  std::string added;
  for (int i = 0; i < repeats; ++i) added += text;
  log.replace(at % (log.size() + 1), lost, added);
}

std::ostream& operator<<(std::ostream& out, const Tear& tear) {
  return out << fmt::format("{} bytes at {} become {} times '{}'", tear.lost, tear.at, tear.repeats,
                            printable(tear.text));
}

}  // namespace ada::test
