#include "pipeline/graph/row_graph.hpp"

#include <tbb/flow_graph.h>

#include <atomic>
#include <deque>

#include "core/model/error.hpp"
#include "pipeline/graph/slot_pool.hpp"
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

// One sink's serial stage. The sink that is the last to take a slot frees it.
struct Branch {
  Branch(flow::graph& graph, Sink& sink, std::size_t number, const std::function<void(Slot*)>& free)
      : order(graph, [](const Slot* slot) { return slot->sequence; }),
        take(graph, flow::serial, [&sink, &free, number](Slot* slot) {
          const StageTimer timer(sink.stage, StageTimer::Runs::serially);
          sink.take(slot->batch(), slot->pieces[number]);
          if (--slot->sinks_left == 0) free(slot);
        }) {
    flow::make_edge(order, take);
  }

  flow::sequencer_node<Slot*> order;
  flow::function_node<Slot*> take;
};

}  // namespace

void run_row_graph(const RowSupply& supply, std::span<Sink* const> sinks, std::size_t in_flight) {
  SlotPool<Slot> slots(in_flight + 1);  // the input node fills one more than the limiter lets through
  std::size_t next = 0;
  bool has_rows = false;
  bool has_ended = false;

  flow::graph graph;
  // The node may be called again after it has stopped, and must then leave the slots alone.
  flow::input_node<Slot*> read(graph, [&](tbb::flow_control& control) -> Slot* {
    const StageTimer timer("merge", StageTimer::Runs::serially);
    Slot* slot = has_ended ? nullptr : slots.take();
    has_ended = has_ended || !supply(slot->rows);
    if (has_ended) {
      control.stop();
      return nullptr;
    }
    slot->sequence = next++;
    slot->is_first = !has_rows;
    has_rows = has_rows || !slot->rows.empty();
    slot->pieces.resize(sinks.size());
    slot->sinks_left = sinks.size();
    return slot;
  });
  flow::limiter_node<Slot*> limit(graph, in_flight);
  // One node formats for all sinks, so that the rows stay on the core that made them.
  flow::function_node<Slot*, Slot*> format(graph, flow::unlimited, [sinks](Slot* slot) {
    const StageTimer timer("format", StageTimer::Runs::in_parallel);
    for (std::size_t i = 0; i < sinks.size(); ++i) sinks[i]->format(slot->batch(), slot->pieces[i]);
    return slot;
  });
  flow::make_edge(read, limit);
  flow::make_edge(limit, format);
  const std::function<void(Slot*)> free = [&](Slot* slot) {
    slots.give_back(slot);
    limit.decrementer().try_put({});
  };
  std::deque<Branch> branches;
  for (Sink* sink : sinks)
    flow::make_edge(format, branches.emplace_back(graph, *sink, branches.size(), free).order);
  read.activate();
  graph.wait_for_all();
  // A failure in an enclosing graph cancels this one without an exception, and the sinks then lack rows.
  if (graph.is_cancelled()) throw Error("the analysis was cancelled before its last row");
}

}  // namespace ada
