#include "stages/capture/raw/submitter.hpp"

#include <algorithm>
#include <ranges>

#include "core/model/limits.hpp"

namespace ada::capture::raw {
namespace {

using Use = RuntimeType::Use;

constexpr Limit sub_task_count{0xFFFF'FFFF, "sub-tasks in raw data"};
constexpr std::uint32_t last_context = 0xFFFF;

template <class What>
auto details_of(const OpenCall& call) {
  return call.details |
         std::views::filter([](const Detail& detail) { return std::holds_alternative<What>(detail.what); }) |
         std::views::transform([](const Detail& detail) { return std::get<What>(detail.what); });
}

}  // namespace

Submission Submitter::submission_of(const PlacedTrack& track, Launch launch) {
  return {.time = track.time,
          .launch = launch,
          .stream = track.track.stream,
          .task = track.track.task,
          .ends_stream = track.track.type.use == Use::stream_end,
          .is_in_graph = track.is_in_model || track.model != none,
          .work = no_text,
          .use = track.track.type.use};
}

TextId Submitter::kernel_work(Work work, const PlacedTrack& placed) const {
  const Detail::Track& track = placed.track;
  if (track.blocks > 0)
    std::tie(work.blocks, work.traits.mix_ratio) = std::pair(track.blocks, track.mix_ratio);
  if (work.model == none) work.model = placed.model;
  // Level0 has an op's type, core and shapes only if the profiler was asked for shapes.
  if (work.core == no_text && metadata_.settings.is_level0()) {
    work = {.name = work.name,
            .blocks = track.blocks,
            .traits = {.mix_ratio = track.mix_ratio},
            .model = work.model};
  } else if (work.core == no_text) {
    work.core = track.type.core;
  }
  work.is_kernel = 1;
  return texts_.intern_value(work);
}

void Submitter::submit(const PlacedTrack& track, Launch launch) {
  Submission submission = submission_of(track, launch);
  const Detail::Track& task = track.track;
  const bool may_be_kernel = task.type.use == Use::kernel || task.type.use == Use::unknown;
  if (const Work* known =
          may_be_kernel ? metadata_.graph_kernel(task.stream, task.task, track.time) : nullptr) {
    submission.work = kernel_work(*known, track);
    submission.is_in_graph = true;
  } else if (may_be_kernel && task.kernel != no_text) {
    submission.work = kernel_work({.name = task.kernel, .type = task.kernel}, track);
  } else if (task.type.use != Use::sub_tasks) {
    submission.work = texts_.intern_value(Work{.name = task.type.name});
  }
  submitted_.tasks.add(submission);
}

// A call may describe several ops, each under its name. Without a name, all is about one.
Work Submitter::work_of_op(const OpenCall& node, TextId op) const {
  Work work{.name = op == no_text ? node.call.item : op};
  for (const Detail::Node& info : details_of<Detail::Node>(node)) {
    const bool is_named = info.op == work.name;
    if (is_named || (op == no_text && work.type == no_text))
      work = {is_named || info.op == no_text ? work.name : info.op,
              info.type,
              info.core,
              no_text,
              info.blocks,
              0,
              info.traits};
  }
  std::string joined;
  for (const Detail::Tensors& more : details_of<Detail::Tensors>(node)) {
    if (op != no_text && more.op != op) continue;
    if (work.tensors == no_text) {
      work.tensors = more.tensors;
    } else if (joined.size() < limits::name_length.most) {
      joined.append(joined.empty() ? texts_[work.tensors] : "").append(texts_[more.tensors]);
    }
  }
  if (!joined.empty()) work.tensors = texts_.intern(joined);
  return work;
}

void Submitter::add_sub_tasks(Submission& submission) {
  std::ranges::stable_sort(sub_tasks_, {}, &SubTask::context);
  sub_task_count.check(submitted_.sub_tasks.size() + sub_tasks_.size());
  submission.first_sub_task = static_cast<std::uint32_t>(submitted_.sub_tasks.size());
  submission.sub_tasks = static_cast<std::uint32_t>(sub_tasks_.size());
  for (const SubTask& sub_task : sub_tasks_) submitted_.sub_tasks.push_back(sub_task);
}

void Submitter::check_op(const OpenCall& node) {
  const auto note = [](std::int64_t& count, bool has_record, bool needs_record) {
    count = has_record ? 0 : count + (needs_record ? 1 : 0);
  };
  const Settings& settings = metadata_.settings;
  const Listing& listing = metadata_.listing;
  if (node.call.start < settings.begin || node.call.item == no_text) return;
  if (node.collective != none) {
    note(without_collective_, !details_of<Detail::Collective>(node).empty(),
         settings.has_op_info() && metadata_.dictionary.types.has(type_key(Level::node, collective_record)));
    return;
  }
  const bool is_aclnn = texts_[node.call.item].starts_with("aclnn");
  if (node.tracks.empty()) {
    if (is_aclnn) ++ops_without_track_;
    return;
  }
  note(without_node_, !details_of<Detail::Node>(node).empty(), settings.has_op_info());
  // Before March 2026, Level1 has tensors only together with a metric.
  note(without_tensors_, !details_of<Detail::Tensors>(node).empty(),
       is_aclnn && (listing.has(Content::tensors) || (settings.has_op_info() && settings.has_metrics)));
}

// Its sub-tasks have been gathered.
void Submitter::check_parts(const OpenCall& hccl) {
  if (hccl.call.start < metadata_.settings.begin) return;
  parts_without_track_ = hccl.tracks.empty() ? parts_without_track_ + 1 : 0;
  if (hccl.tracks.empty()) return;
  if (metadata_.settings.has_op_info() && details_of<Detail::Part>(hccl).empty()) ++without_part_;
  for (const PlacedTrack& track : hccl.tracks) {
    if (track.track.type.use == Use::sub_tasks && sub_tasks_.empty()) ++without_contexts_;
  }
}

void Submitter::add_problems(Problems& problems) const {
  problems.add(lacking(Content::tracks, ops_without_track_ + parts_without_track_, "task"));
  problems.add(lacking(Content::nodes, without_node_, "op"));
  problems.add(lacking(Content::tensors, without_tensors_, "op"));
  problems.add(lacking(Content::collectives, without_collective_, "collective"));
  problems.add(lacking(Content::parts, without_part_, "task"));
  problems.add(lacking(Content::contexts, without_contexts_, "task"));
}

void Submitter::submit_op(const OpenCall& node) {
  check_op(node);
  if (node.collective != none) {
    CalledCollective collective{node.launch,
                                0,
                                -1,
                                node.call.item,
                                texts_.intern_value(work_of_op(node, no_text)),
                                submitted_.collectives[node.collective].model};
    for (const Detail::Collective& info : details_of<Detail::Collective>(node))
      std::tie(collective.group, collective.bytes) = std::pair(info.group, info.bytes);
    submitted_.collectives.set(node.collective, collective);
  }
  std::optional<Work> work;
  for (const PlacedTrack& track : node.tracks) {
    const Use use = track.track.type.use;
    if (!may_compute(use) || node.call.item == no_text) {
      submit(track, node.launch);
      continue;
    }
    Submission submission = submission_of(track, node.launch);
    if (!work) work = work_of_op(node, no_text);
    submission.work = kernel_work(*work, track);
    if (use == Use::sub_tasks) {
      sub_tasks_.clear();
      for (const Detail::OpContext& context : details_of<Detail::OpContext>(node))
        sub_tasks_.push_back({context.context, kernel_work(work_of_op(node, context.op), track)});
      add_sub_tasks(submission);
    }
    submitted_.tasks.add(submission);
  }
}

// A call puts one part on a stream, or with FFTS+ one task whose contexts are the parts.
void Submitter::submit_parts(const OpenCall& hccl) {
  std::uint32_t first = none;
  std::uint32_t last = 0;
  for (const Detail::PartContexts& range : details_of<Detail::PartContexts>(hccl))
    std::tie(first, last) =
        std::pair(std::min(first, range.first), std::min(std::max(last, range.last), last_context));
  sub_tasks_.clear();
  for (std::uint32_t context = first; context <= last; ++context) sub_tasks_.push_back({context});
  TextId whole = no_text;
  for (const Detail::Part& part : details_of<Detail::Part>(hccl)) {
    if (part.context >= first && part.context <= last) sub_tasks_[part.context - first].part = part.work;
    if (part.context == none) whole = part.work;
  }
  check_parts(hccl);
  for (const PlacedTrack& track : hccl.tracks) {
    Submission submission = submission_of(track, {});
    const RuntimeType& type = track.track.type;
    submission.collective = hccl.collective;
    submission.part = whole;
    submission.is_on_main_stream = hccl.call.is_on_main_stream;
    // The kernels of a collective are a part of its time, and no computing.
    if (type.use != Use::sub_tasks)
      submission.work = texts_.intern_value(
          Work{.name = type.name, .type = type.use == Use::kernel ? hccl.call.name : no_text});
    if (track.model != none) {
      CalledCollective collective = submitted_.collectives[hccl.collective];
      collective.model = track.model;
      submitted_.collectives.set(hccl.collective, collective);
    }
    if (type.use == Use::sub_tasks || type.use == Use::unknown) add_sub_tasks(submission);
    submitted_.tasks.add(submission);
  }
}

}  // namespace ada::capture::raw
