#include "pipeline/graph/row_graph.hpp"

#include <tbb/flow_graph.h>

#include <atomic>
#include <deque>

#include "core/model/error.hpp"
#include "core/time/stage_timer.hpp"
#include "pipeline/graph/slot_pool.hpp"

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

}  // namespace

void run_row_graph(const RowSupply& supply, std::span<Sink* const> sinks, std::size_t in_flight,
                   const std::function<void()>& other_work) {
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
  flow::sequencer_node<Slot*> order(graph, [](const Slot* slot) { return slot->sequence; });
  flow::broadcast_node<Slot*> hand_out(graph);
  flow::make_edge(read, limit);
  flow::make_edge(limit, format);
  flow::make_edge(format, order);
  flow::make_edge(order, hand_out);
  // Each sink has a serial stage. The one that is the last to take a slot frees it.
  std::deque<flow::function_node<Slot*>> takers;
  for (std::size_t i = 0; i < sinks.size(); ++i) {
    flow::make_edge(hand_out, takers.emplace_back(graph, flow::serial, [&, i](Slot* slot) {
      const StageTimer timer(sinks[i]->stage, StageTimer::Runs::serially);
      sinks[i]->take(slot->batch(), slot->pieces[i]);
      if (--slot->sinks_left > 0) return;
      slots.give_back(slot);
      limit.decrementer().try_put({});
    }));
  }
  flow::continue_node<flow::continue_msg> beside(graph, [&](flow::continue_msg) {
    const StageTimer timer("beside the rows", StageTimer::Runs::serially);
    other_work();
  });
  if (other_work) beside.try_put({});
  read.activate();
  graph.wait_for_all();
  // A failure in an enclosing graph cancels this one without an exception, and the sinks then lack rows.
  if (graph.is_cancelled()) throw Error("the analysis was cancelled before its last row");
}

}  // namespace ada
