#include <algorithm>
#include <map>

#include "core/model/limits.hpp"
#include "stages/capture/raw/submitter.hpp"
#include "stages/capture/raw/torch_join.hpp"

namespace ada::capture::raw {
namespace {

// Says which calls the timeline shows. It gets all calls, in order of time.
class ShownCalls {
 public:
  explicit ShownCalls(const RawMetadata& metadata)
      : begin_(metadata.settings.begin), model_load_(metadata.texts.intern("ModelLoad")) {}

  // A model may be loaded before profiling begins, and is of interest even so.
  bool admits(const Call& call) {
    if (call.name == model_load_) loading_until_ = std::max(loading_until_, call.end);
    return call.end >= begin_ || call.end <= loading_until_;
  }

 private:
  Nanos begin_;
  TextId model_load_;
  Nanos loading_until_ = -1;
};

// Goes through calls and details in order of time.
class HostJoin {
 public:
  HostJoin(const RawMetadata& metadata, Submitted& submitted) : metadata_(metadata), submitted_(submitted) {}

  void open(const Call& call) {
    Thread& thread = thread_at(call.thread, call.start);
    submitted_.latest = call.start;
    const Launch launch = shown_.admits(call) ? Launch{call.start, call.thread} : Launch{};
    if (call.level == Level::acl && thread.outermost.end <= call.start) thread.outermost = {call.end, launch};
    if (call.level == Level::model && thread.model.end <= call.start)
      thread.model = {call.end, launch, call.item};
    if (call.level != Level::node && call.level != Level::hccl) return;

    OpenCall* node = call.level == Level::hccl ? holder(thread, call.end, Level::node) : nullptr;
    if (call.level == Level::hccl && node == nullptr) {
      add_orphan(thread, call.start);
      return;
    }
    // The records before it may be of a call that began before profiling did.
    if (call.level == Level::node && !std::exchange(thread.has_node, true)) thread.orphans = 0;
    if (thread.depth == deepest) {
      submitted_.problems.add(damaged_records, 0);
      return;
    }
    if (node != nullptr && node->collective == none) {
      node->collective = static_cast<std::uint32_t>(submitted_.collectives.size());
      submitted_.collectives.push_back({});
    }
    const std::uint32_t collective = node == nullptr ? none : node->collective;
    if (thread.depth == thread.calls.size()) thread.calls.emplace_back();
    OpenCall& opened = thread.calls[thread.depth++];
    std::tie(opened.call, opened.collective, opened.launch) = std::tuple(call, collective, launch);
  }

  void add(const Detail& detail) {
    Thread& thread = thread_at(detail.thread, detail.time);
    if (const auto* track = std::get_if<Detail::Track>(&detail.what)) {
      add_track(thread, detail.time, *track);
      return;
    }
    const bool is_of_parts = std::holds_alternative<Detail::Part>(detail.what) ||
                             std::holds_alternative<Detail::PartContexts>(detail.what);
    if (OpenCall* call = holder(thread, detail.time, is_of_parts ? Level::hccl : Level::node)) {
      call->details.push_back(detail);
      limits::open_spans.check(++waiting_);
    } else {
      add_orphan(thread, detail.time);
    }
  }

  void finish() {
    std::int64_t orphans = 0;
    for (auto& [number, thread] : threads_) {
      close_before(thread, forever);
      orphans += thread.orphans;
    }
    submitted_.problems.add(file_problem(unjoined_records, orphans, Content::calls,
                                         "lacks the calls of " + counted(orphans, "record")));
    submitter_.add_problems(submitted_.problems);
  }

 private:
  static constexpr std::size_t deepest = 64;

  struct Around {
    Nanos end = -1;
    Launch launch;
    std::uint32_t model = none;
  };

  struct Thread {
    Around outermost;  // of Level::acl
    Around model;
    std::vector<OpenCall> calls;  // outermost first; those beyond `depth` only keep their memory
    std::size_t depth = 0;
    bool has_node = false;     // it has made a call of Level::node
    std::int64_t orphans = 0;  // records that no call holds
  };

  void add_orphan(Thread& thread, Nanos time) const {
    if (time >= metadata_.settings.begin) ++thread.orphans;
  }

  Thread& thread_at(std::uint32_t number, Nanos now) {
    if (latest_ == nullptr || latest_->first != number) {
      latest_ = &*threads_.try_emplace(number).first;
      limits::threads.check(threads_.size());
    }
    close_before(latest_->second, now);
    return latest_->second;
  }

  void close_before(Thread& thread, Nanos now) {
    for (std::size_t i = thread.depth; i-- > 0;) {
      OpenCall& open = thread.calls[i];
      if (open.call.end >= now) continue;
      if (open.call.level == Level::node) {
        submitter_.submit_op(open);
      } else {
        submitter_.submit_parts(open);
      }
      waiting_ -= open.tracks.size() + open.details.size();
      open.tracks.clear();
      open.details.clear();
      for (std::size_t inner = i + 1; inner < thread.depth; ++inner)
        std::swap(thread.calls[inner - 1], thread.calls[inner]);
      --thread.depth;
    }
  }

  // The innermost. A record may bear its call's end, which may be the start of the next.
  static OpenCall* holder(Thread& thread, Nanos time, std::optional<Level> level) {
    OpenCall* starting = nullptr;
    for (std::size_t i = thread.depth; i-- > 0;) {
      OpenCall& open = thread.calls[i];
      if (open.call.level != level.value_or(open.call.level) || open.call.end < time) continue;
      if (open.call.start < time) return &open;
      if (starting == nullptr) starting = &open;
    }
    return starting;
  }

  void add_track(Thread& thread, Nanos time, const Detail::Track& track) {
    if (track.type.use == RuntimeType::Use::flip || track.type.use == RuntimeType::Use::maintenance) return;
    const bool is_in_model = time <= thread.model.end;
    const PlacedTrack placed{time, track, is_in_model,
                             is_in_model ? thread.model.model : metadata_.graph_of(track.stream, time)};
    if (OpenCall* call = holder(thread, time, std::nullopt)) {
      call->tracks.push_back(placed);
      limits::open_spans.check(++waiting_);
    } else {
      const Around& around = placed.is_in_model ? thread.model : thread.outermost;
      submitter_.submit(placed, time <= around.end ? around.launch : Launch{});
    }
  }

  const RawMetadata& metadata_;
  Submitted& submitted_;
  Submitter submitter_{metadata_, submitted_};
  ShownCalls shown_{metadata_};
  std::map<std::uint32_t, Thread> threads_;
  std::pair<const std::uint32_t, Thread>* latest_ = nullptr;
  std::size_t waiting_ = 0;  // records in open calls
};

}  // namespace

void emit_calls(const Sorted<Call>& calls, const TorchJoin& torch, JoinContext& context) {
  ShownCalls shown(context.metadata);
  std::int64_t without_dequeue = 0;
  for (auto call = calls.cursor(); call; call.advance()) {
    if (!shown.admits(*call)) continue;
    context.emitter.add_call(*call);
    const bool launches_op = call->level == Level::node && call->item != no_text;
    if (launches_op && call->start > torch.end_of_dequeues(call->thread)) ++without_dequeue;
  }
  context.problems.add(lacking(Content::queue_marks, without_dequeue, "dequeue"));
}

void join_host(const Sorted<Call>& calls, Sorted<Detail> details, const RawMetadata& metadata,
               Submitted& submitted) {
  details.finish();
  HostJoin join(metadata, submitted);
  auto call = calls.cursor();
  for (auto detail = details.cursor(); detail; detail.advance()) {
    for (; call && call->start <= detail->time; call.advance()) join.open(*call);
    join.add(*detail);
  }
  for (; call; call.advance()) join.open(*call);
  join.finish();
  submitted.tasks.finish();
}

}  // namespace ada::capture::raw
