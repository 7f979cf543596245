#include "pipeline/graph/row_graph.hpp"

#include <tbb/flow_graph.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>

#include "core/model/error.hpp"
#include "pipeline/graph/stage_timer.hpp"

namespace ada {
namespace {

namespace flow = tbb::flow;

struct Slot {
  std::size_t sequence = 0;
  std::vector<Row> rows;
  bool is_first = false;
  std::vector<Piece> pieces;  // one for each sink
  std::atomic<std::size_t> sinks_left;

  [[nodiscard]] RowBatch batch() const { return {rows, is_first}; }
};

// Each sink takes its rows beside the others, so each is a stage of its own.
std::string_view stage_of(std::size_t sink) {
  constexpr std::array<std::string_view, 6> names{"sink 1", "sink 2", "sink 3",
                                                  "sink 4", "sink 5", "further sinks"};
  return names[std::min(sink, names.size() - 1)];
}

// One sink's nodes. The sink that is the last to take a slot frees it.
struct Branch {
  Branch(flow::graph& graph, flow::limiter_node<Slot*>& limit, Sink& sink, std::size_t number)
      : format(graph, flow::unlimited,
               [&sink, number](Slot* slot) {
                 const StageTimer timer("format", StageTimer::Runs::in_parallel);
                 sink.format(slot->batch(), slot->pieces[number]);
                 return slot;
               }),
        order(graph, [](const Slot* slot) { return slot->sequence; }),
        take(graph, flow::serial, [&sink, &limit, number](Slot* slot) {
          const StageTimer timer(stage_of(number), StageTimer::Runs::serially);
          sink.take(slot->batch(), slot->pieces[number]);
          if (--slot->sinks_left == 0) limit.decrementer().try_put({});
        }) {
    flow::make_edge(limit, format);
    flow::make_edge(format, order);
    flow::make_edge(order, take);
  }

  flow::function_node<Slot*, Slot*> format;
  flow::sequencer_node<Slot*> order;
  flow::function_node<Slot*> take;
};

}  // namespace

void run_row_graph(const RowSupply& supply, std::span<Sink* const> sinks, std::size_t in_flight) {
  // Batches retire in order, so slots go round. The input node fills one more than the limiter lets through.
  std::vector<Slot> slots(in_flight + 1);
  std::size_t next = 0;
  bool has_rows = false;
  bool has_ended = false;

  flow::graph graph;
  // The node may be called again after it has stopped, and must then leave the slots alone.
  flow::input_node<Slot*> read(graph, [&](tbb::flow_control& control) -> Slot* {
    const StageTimer timer("merge", StageTimer::Runs::serially);
    Slot& slot = slots[next % slots.size()];
    has_ended = has_ended || !supply(slot.rows);
    if (has_ended) {
      control.stop();
      return nullptr;
    }
    slot.sequence = next++;
    slot.is_first = !has_rows;
    has_rows = has_rows || !slot.rows.empty();
    slot.pieces.resize(sinks.size());
    slot.sinks_left = sinks.size();
    return &slot;
  });
  flow::limiter_node<Slot*> limit(graph, in_flight);
  flow::make_edge(read, limit);
  std::deque<Branch> branches;
  for (Sink* sink : sinks) branches.emplace_back(graph, limit, *sink, branches.size());
  read.activate();
  graph.wait_for_all();
  // A failure in an enclosing graph cancels this one without an exception, and the sinks then lack rows.
  if (graph.is_cancelled()) throw Error("the analysis was cancelled before its last row");
}

}  // namespace ada
