#include <algorithm>
#include <set>
#include <tuple>

#include "tests/properties/model.hpp"

namespace ada::test::model {
namespace {

using Spans = std::vector<Span>;

void attribute(Spans& spans) {
  for (std::size_t i = 0; i < spans.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      if (!spans[j].logged_op.empty() && spans[j].contains(spans[i])) spans[i].op = spans[j].logged_op;
    }
  }
}

// Each stretch between two neighbouring times goes to the last span on each track that covers it.
void share_out_time(Spans& spans) {
  std::set<Nanos> times;
  for (const Span& span : spans) times.insert({span.start, span.end});
  for (Nanos from = 0; const Nanos to : times) {
    std::map<int, Span*> last;
    for (Span& span : spans) {
      if (span.start <= from && to <= span.end) last[span.track()] = &span;
    }
    for (const auto& [track, span] : last) span->self += to - from;
    from = to;
  }
}

std::string without_input_number(const std::string& op) {
  const std::size_t at = op.rfind("_in_");
  const bool has_number = at != std::string::npos && at + 5 < op.size() &&
                          op.find_first_not_of("0123456789", at + 4) == op.size() - 1;
  return has_number ? op.substr(0, at) + "]" : op;
}

bool is_launch(const Span& span) {
  return span.event.find("Launch") != std::string::npos && span.event != "[CopyFlowLaunch]";
}

void hand_over(Spans& spans, Span& execution) {
  std::set<std::string> launched;
  for (const Span& span : spans) {
    if (execution.contains(span) && is_launch(span)) launched.insert(span.owner);
  }
  if (launched.size() != 1) return;
  for (Span& span : spans) {
    if (execution.contains(span) && span.owner == "[Model]") span.owner = *launched.begin();
  }
  execution.owner = *launched.begin();
}

void find_owners(Spans& spans) {
  for (Span& span : spans) span.owner = without_input_number(span.op);
  for (Span& span : spans) {
    if (span.event == "[Execute]") hand_over(spans, span);
  }
}

}  // namespace

void interpret(Spans& spans) {
  std::ranges::sort(spans, [](const Span& a, const Span& b) {
    return std::tie(a.start, b.end, b.end_position) < std::tie(b.start, a.end, a.end_position);
  });
  attribute(spans);
  share_out_time(spans);
  find_owners(spans);
}

}  // namespace ada::test::model
