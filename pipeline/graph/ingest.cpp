#include "pipeline/graph/ingest.hpp"

#include <tbb/flow_graph.h>

#include <exception>

#include "core/model/error.hpp"
#include "core/text/text_buffer.hpp"
#include "core/time/stage_timer.hpp"
#include "pipeline/graph/slot_pool.hpp"

namespace ada {

namespace flow = tbb::flow;

struct Ingest::Slot {
  std::size_t sequence = 0;
  TextBuffer text;
  std::size_t repeated = 0;
  std::unique_ptr<Reader::Batch> batch;
  std::exception_ptr parse_failure;
};

bool Ingest::drain(Source& source) {
  return run([&](Slot& slot) { return fill(slot, source); });
}

void Ingest::drain_planned() {
  run([this](Slot& slot) {
    if (!slot.batch) slot.batch = reader_.make_batch();
    if (!reader_.plan(*slot.batch)) has_ended_ = true;
    return !has_ended_;
  });
}

bool Ingest::run(const std::function<bool(Slot&)>& supply) {
  const std::size_t in_flight = budget_.in_flight(budget_.block_size * 7 / 4);  // text and records
  SlotPool<Slot> slots(in_flight + 1);  // the input node fills one more than the limiter lets through
  std::size_t next = 0;
  std::exception_ptr read_failure;
  has_ended_.reset();

  flow::graph graph;
  // The node may be called again after it has stopped, and must then leave the slots alone.
  flow::input_node<Slot*> read(graph, [&](tbb::flow_control& control) -> Slot* {
    const StageTimer timer("read", StageTimer::Runs::serially);
    try {
      if (Slot* slot = has_ended_ ? nullptr : slots.take(); slot != nullptr && supply(*slot)) {
        slot->sequence = next++;
        return slot;
      }
    } catch (...) {
      read_failure = std::current_exception();
      has_ended_ = true;
    }
    control.stop();
    return nullptr;
  });
  flow::limiter_node<Slot*> limit(graph, in_flight);
  flow::function_node<Slot*, Slot*> parse(graph, flow::unlimited, [&](Slot* slot) {
    // Thrown here, a failure would cancel the reports that an earlier block is writing.
    try {
      const StageTimer timer("parse", StageTimer::Runs::in_parallel);
      if (!slot->batch) slot->batch = reader_.make_batch();
      reader_.parse({slot->text.view(), slot->repeated}, *slot->batch);
    } catch (...) {
      slot->parse_failure = std::current_exception();
    }
    return slot;
  });
  flow::sequencer_node<Slot*> order(graph, [](const Slot* slot) { return slot->sequence; });
  flow::function_node<Slot*> take(graph, flow::serial, [&](Slot* slot) {
    if (slot->parse_failure) std::rethrow_exception(slot->parse_failure);
    const StageTimer timer("pair", StageTimer::Runs::serially);
    reader_.take(*slot->batch);
    slots.give_back(slot);
    if (on_block) on_block();
  });

  flow::make_edge(read, limit);
  flow::make_edge(limit, parse);
  flow::make_edge(parse, order);
  flow::make_edge(order, take);
  flow::make_edge(take, limit.decrementer());
  read.activate();
  graph.wait_for_all();
  if (graph.is_cancelled()) throw Error("reading was cancelled before the end");
  if (read_failure) std::rethrow_exception(read_failure);
  return has_ended_.value_or(true);
}

// Returns whether the slot got a block.
bool Ingest::fill(Slot& slot, Source& source) {
  TextBuffer& text = slot.text;
  text.clear();
  text.room_for(rest.text.size() + budget_.block_size + (budget_.block_size / 64));  // spares growing later
  text.append(rest.text);
  slot.repeated = rest.repeated;

  Cut cut;
  while (cut.length <= rest.repeated && !has_ended_) {
    char* room = text.room_for(budget_.block_size);
    const std::optional<std::size_t> count = source.read({room, budget_.block_size});
    text.advance_to(room + count.value_or(0));
    if (count.value_or(0) == 0) has_ended_ = count.has_value();
    if (has_ended_ == true) {
      cut = {.length = text.size()};
    } else {
      cut = reader_.cut(text.view(), count ? Flow::running : Flow::paused);
    }
  }
  const bool has_block = cut.length > rest.repeated;
  if (has_block || has_ended_ == true) {
    rest.repeated = cut.repeat.size();
    rest.text = cut.repeat.append(text.view().substr(cut.length));
    text.truncate(cut.length);
  } else {
    rest.text = text.view();
  }
  return has_block;
}

}  // namespace ada
