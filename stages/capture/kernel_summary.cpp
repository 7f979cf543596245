#include "stages/capture/kernel_summary.hpp"

#include <map>
#include <tuple>

namespace ada::capture {
namespace {

// The length of a union of intervals that come in order of their starts.
class Cover {
 public:
  void add(Nanos start, Nanos end) {
    length_ += std::max<Nanos>(0, end - std::max(start, end_));
    end_ = std::max(end_, end);
  }

  [[nodiscard]] Nanos length() const { return length_; }
  // `time` is not before the latest start.
  [[nodiscard]] Nanos length_before(Nanos time) const { return length_ - std::max<Nanos>(0, end_ - time); }

 private:
  Nanos length_ = 0;
  Nanos end_ = 0;
};

struct OpenStep {
  NameId device;
  NameId step;
  Nanos start = forever;
  Nanos end = 0;
  Cover computing;
  Cover communication;
  Cover either;
  Nanos bubble = 0;

  void add(Part part, Nanos from, Nanos to) {
    start = std::min(start, from);
    end = std::max(end, to);
    if (part == Part::driver) return;
    (part == Part::computing ? computing : communication).add(from, to);
    either.add(from, to);
    if (part == Part::receive) bubble += to - from;
  }
};

// The time between kernels, and the GC pauses in it.
class Gaps {
 public:
  void add_kernel(Nanos start, Nanos end) {
    if (has_kernel_ && start > busy_until_) {
      free += start - busy_until_;
      free_in_pauses += pauses_.length_before(start) - paused_while_busy_;
    }
    has_kernel_ = true;
    if (end < busy_until_) return;
    busy_until_ = end;
    paused_while_busy_ = pauses_.length_before(busy_until_);
  }

  void add_pause(Nanos start, Nanos end) {
    pauses_.add(start, end);
    if (start <= busy_until_) paused_while_busy_ = pauses_.length_before(busy_until_);
  }

  Nanos free = 0;
  Nanos free_in_pauses = 0;

 private:
  bool has_kernel_ = false;
  Nanos busy_until_ = 0;
  Cover pauses_;
  Nanos paused_while_busy_ = 0;  // all pauses before `busy_until_`
};

// Numbers in order of their values.
auto number_order(std::string_view digits) { return std::pair(digits.size(), digits); }

class Sweep {
 public:
  Sweep(const Index& index, const Filter& filter, bool are_pauses_placed, Summary& summary)
      : index_(index), filter_(filter), are_pauses_placed_(are_pauses_placed), summary_(summary) {
    summary_.groups.resize(index.groups.size());
    boost::unordered_flat_map<std::pair<NameId, NameId>, std::size_t> known;
    for (const Lane& lane : index.lanes) {
      const auto [step, is_new] = known.try_emplace({lane.device, lane.step}, steps_.size());
      if (is_new) steps_.push_back({.device = lane.device, .step = lane.step});
      step_of_lane_.push_back(step->second);
    }
  }

  void add(const Span& span) {
    const Lane& lane = index_.lanes[span.track];
    const Kind& kind = index_.catalog->kinds()[span.kind];
    const Window window = filter_.window();
    const Nanos duration = span.end - span.start;
    Row row{.start = span.start, .end = span.end, .event = kind.event, .op = kind.op, .owner = kind.owner};
    if (lane.part == Part::gc_pause && !are_pauses_placed_) {
      row.start = window.from;
      row.end = saturating_add(row.start, duration);
    }
    if (!filter_.keeps_all() && !filter_.keeps(row)) return;

    const Nanos from = window.clamp(span.start);
    const Nanos to = window.clamp(span.end);
    if (lane.part == Part::gc_pause) {
      summary_.pauses.add(duration);
      gaps_.add_pause(from, to);
      return;
    }
    gaps_.add_kernel(from, to);
    steps_[step_of_lane_[span.track]].add(lane.part, from, to);
    summary_.groups[index_.group_of_kind[span.kind]].add(duration);
    if (lane.has_type && (lane.part == Part::computing || lane.part == Part::driver)) {
      types_[{pair_of(lane.device, lane.model), pair_of(kind.owner, kind.event)}].add(duration);
    }
  }

  void finish() {
    summary_.free = gaps_.free;
    summary_.free_in_pauses = gaps_.free_in_pauses;
    list_types();
    list_steps();
  }

 private:
  static std::uint64_t pair_of(NameId high, NameId low) { return (std::uint64_t{high} << 32) | low; }
  static NameId high(std::uint64_t pair) { return static_cast<NameId>(pair >> 32); }
  static NameId low(std::uint64_t pair) { return static_cast<NameId>(pair); }

  void list_types() {
    std::map<std::uint64_t, Nanos> totals;
    for (const auto& [key, durations] : types_) totals[key.first] += durations.total;
    for (const auto& [key, durations] : types_) {
      const std::string_view core = index_.catalog->events()[low(key.second)];
      summary_.types.push_back({.device = std::string(index_.labels[high(key.first)]),
                                .model = std::string(index_.labels[low(key.first)]),
                                .type = std::string(index_.catalog->ops[high(key.second)]),
                                .core = std::string(core == unknown_core ? "N/A" : core),
                                .durations = durations,
                                .share = fraction(durations.total, totals[key.first])});
    }
    std::ranges::sort(summary_.types, {}, [](const TypeTime& line) {
      return std::tuple(number_order(line.device), std::string_view(line.model), -line.durations.total,
                        std::string_view(line.type), std::string_view(line.core));
    });
  }

  void list_steps() {
    std::erase_if(steps_, [this](const OpenStep& step) {
      return step.start == forever || (summary_.contents.steps && step.step == no_name);
    });
    std::ranges::stable_sort(steps_, {}, [this](const OpenStep& step) {
      return std::pair(number_order(index_.labels[step.device]), step.start);
    });
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const OpenStep& step = steps_[i];
      const bool is_last = i + 1 == steps_.size() || steps_[i + 1].device != step.device;
      const Nanos span = (is_last ? step.end : steps_[i + 1].start) - step.start;
      summary_.steps.push_back(
          {.device = std::string(index_.labels[step.device]),
           .step = std::string(index_.labels[step.step]),
           .span = span,
           .computing = step.computing.length(),
           .communication = step.communication.length(),
           .overlapped = step.computing.length() + step.communication.length() - step.either.length(),
           .free = std::max<Nanos>(0, span - step.either.length()),
           .bubble = step.bubble});
    }
  }

  const Index& index_;
  const Filter& filter_;
  bool are_pauses_placed_;
  Summary& summary_;
  std::vector<OpenStep> steps_;
  std::vector<std::size_t> step_of_lane_;
  // By (device, model) and (type, core).
  boost::unordered_flat_map<std::pair<std::uint64_t, std::uint64_t>, Durations> types_;
  Gaps gaps_;
};

}  // namespace

void summarise(const SpanStore& spans, const Index& index, const Filter& filter, bool are_pauses_placed,
               Summary& summary) {
  constexpr std::size_t stretch_length = 4096;
  Sweep sweep(index, filter, are_pauses_placed, summary);
  RunMerger merger = spans.read();
  for (std::span<const Span> stretch; !(stretch = merger.next(stretch_length)).empty();) {
    for (const Span& span : stretch) sweep.add(span);
  }
  sweep.finish();
}

}  // namespace ada::capture
