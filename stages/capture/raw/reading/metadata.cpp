#include "stages/capture/raw/reading/metadata.hpp"

#include <algorithm>

#include "core/model/limits.hpp"
#include "grammars/capture/raw/codes.hpp"
#include "stages/capture/raw/reading/pieces.hpp"

namespace ada::capture::raw {
namespace {

constexpr Limit metadata_records{2'000'000, "records of graphs, streams and frequencies in raw data"};

}  // namespace

RawMetadata::RawMetadata(const std::filesystem::path& top, std::size_t piece_size, Problems& problems)
    : listing(Listing::of(top)), settings(Settings::of(listing)) {
  problems.add(unfinished_run, 0, listing.is_unfinished() ? 1 : 0);
  problems.add(listing.problems);
  problems.add(settings.problems);
  check_files(problems);
  Piece piece;
  for (const Series& series : listing.series) {
    if (!reads(series.layout->content)) continue;
    Damage damaged;
    for (PieceCutter cutter(series, piece_size, problems); cutter.next(piece);)
      damaged += piece.for_each_record([&](std::string_view record) { return add(series, record); });
    problems.add(damaged.problem(damaged_records, series));
  }
  for (auto& [stream, ends] : stream_ends) std::ranges::sort(ends);
  for (auto& [device, changes] : frequencies) std::ranges::stable_sort(changes, {}, &Frequency::time);
  settle_graphs();
}

// A file is absent if the run gave it no record, so only the settings and the other files can imply it.
void RawMetadata::check_files(Problems& problems) const {
  using enum Content;
  const auto expect = [&](Content content, bool is_implied) {
    if (is_implied && !listing.has(content) && !listing.emptied.contains(content))
      problems.add(file_problem(missing_files, 1, content, "is missing"));
  };
  const TorchSettings& torch = settings.torch;
  const bool has_ops = listing.has(torch_ops);
  const bool ran_tasks = listing.has(tracks) || listing.has(logs);
  if (torch.has_npu && listing.host.empty())
    problems.add({&missing_files, 1, 0, Loss::both, {"PROF_*/host is missing"}});
  if (has_ops && !torch.is_known && !listing.is_unfinished())
    problems.add({&missing_files, 1, 0, Loss::none, {"profiler_info.json is missing or damaged"}});
  expect(calls, listing.has(nodes) || listing.has(collectives) || (torch.has_npu && ran_tasks));
  expect(tracks, listing.has(logs));
  expect(logs, listing.has(tracks));
  expect(type_names, listing.has(tracks));
  expect(torch_ops, (torch.has_cpu && ran_tasks) || listing.has(queue_marks));
  expect(python_names, listing.has(python_events) && !listing.is_unfinished());
  // Ops have their stacks too, so the causes of idle time are known without Python's frames.
  if (torch.has_stacks && has_ops && !listing.has(python_names) && !listing.has(python_events) &&
      !listing.emptied.contains(python_events))
    problems.add({&missing_files, 1, 0, Loss::none, {"torch.python_tracer_func is missing"}});
  expect(python_events, listing.has(python_names));
  expect(memory, torch.has_memory && has_ops && ran_tasks);
}

bool RawMetadata::reads(Content content) {
  using enum Content;
  return content < calls || (content >= graph_streams && content <= aicpu_groups) || content == flips ||
         content == Content::frequencies;
}

bool RawMetadata::add(const Series& series, std::string_view record) {
  const Content content = series.layout->content;
  metadata_records.check(kept_records_);
  if (content == Content::names || content == Content::type_names) {
    const std::optional<DictionaryLine> line = parse_dictionary_line(record, content == Content::type_names);
    if (line && content == Content::names) dictionary.names.add(line->key, line->text);
    if (line && content == Content::type_names) dictionary.add_type(line->level, line->key, line->text);
    return line || record.empty();
  }
  if (content == Content::python_names) {
    const std::optional<PythonNameRecord> name = decode_python_name(record);
    if (name) dictionary.python_names.add(name->key, name->name);
    return name.has_value();
  }
  if (content == Content::graph_kernels || content == Content::long_graph_kernels)
    return add_graph_kernel(series, record);
  if (content == Content::graph_streams) {
    graph_records_.emplace_back(settings.host_clock.time_of(decode_header(record).time),
                                decode_graph_stream(record));
    ++kept_records_;
  }
  if (content == Content::stream_width) has_wide_streams |= decode_wide_streams(record);
  if (content == Content::aicpu_groups) {
    const AicpuGroupRecord group = decode_aicpu_group(record);
    aicpu_kernel_streams[group.kernel_stream] = group.group;
    ++kept_records_;
  }
  if (series.layout->folder == Folder::device) add_of_device(content, series.device, record);
  return true;
}

void RawMetadata::add_of_device(Content content, std::uint16_t device, Fields record) {
  const TickClock& clock = settings.devices.at(device).clock;
  if (content == Content::frequencies) {
    for (const auto [time, megahertz] : decode_frequencies(record)) {
      if (clock.time_of(time) >= 0 && megahertz > 0)
        frequencies[device].push_back({clock.time_of(time), static_cast<double>(megahertz)});
      ++kept_records_;
    }
  } else if (const std::optional<StreamEndRecord> end = decode_stream_end(record)) {
    stream_ends[stream_key(device, end->stream)].push_back(clock.time_of(end->time));
    ++kept_records_;
  }
}

bool RawMetadata::add_graph_kernel(const Series& series, std::string_view record) {
  std::string tensors;
  const std::optional<GraphKernelRecord> kernel = decode_graph_kernel(record, tensors);
  if (!kernel || kernel->device > 0xFFFF || kernel->stream > 0xFFFF) return false;
  const NodeRecord& node = kernel->node;
  const StreamKey stream =
      stream_key(static_cast<std::uint16_t>(kernel->device), static_cast<std::uint16_t>(kernel->stream));
  graph_kernels_[{stream, static_cast<std::uint16_t>(kernel->task)}] = {
      .name = dictionary.names[node.op],
      .type = dictionary.names[node.type],
      .core = texts.intern(name_or_code(core_name, node.core)),
      .tensors = texts.intern(tensors),
      .blocks = node.blocks,
      .traits = OpTraits::of(node, series.is_unaging()),
      .model = kernel->model};
  ++kept_records_;
  return true;
}

// The record that destroys a graph names no stream, and a model's number is used again.
void RawMetadata::settle_graphs() {
  std::ranges::stable_sort(graph_records_, {}, [](const auto& record) { return record.first; });
  std::map<std::pair<std::uint16_t, std::uint16_t>, std::vector<std::pair<StreamKey, std::size_t>>> of_models;
  for (const auto& [time, record] : std::exchange(graph_records_, {})) {
    auto& periods = of_models[{record.device, record.model}];
    if (record.is_destroyed) {
      for (const auto& [stream, period] : std::exchange(periods, {}))
        graph_streams_[stream][period].to = time;
      continue;
    }
    const StreamKey stream = stream_key(record.device, record.stream);
    periods.emplace_back(stream, graph_streams_[stream].size());
    graph_streams_[stream].push_back({time, forever, record.model});
    if (const auto group = aicpu_kernel_streams.find(record.original_stream);
        group != aicpu_kernel_streams.end())
      aicpu_kernel_streams.emplace(record.stream, group->second);
  }
}

std::uint32_t RawMetadata::graph_of(StreamKey stream, Nanos time) const {
  const auto periods = graph_streams_.find(stream);
  if (periods == graph_streams_.end()) return none;
  const auto later = std::ranges::upper_bound(periods->second, time, {}, &GraphStream::from);
  return later != periods->second.begin() && time <= (later - 1)->to ? (later - 1)->model : none;
}

const Work* RawMetadata::graph_kernel(StreamKey stream, std::uint16_t task, Nanos time) const {
  const auto kernel = graph_kernels_.find({stream, task});
  if (kernel == graph_kernels_.end()) return nullptr;
  return !graph_streams_.contains(stream) || graph_of(stream, time) != none ? &kernel->second : nullptr;
}

double RawMetadata::megahertz_at(std::uint16_t device, Nanos time) const {
  if (const auto changes = frequencies.find(device); changes != frequencies.end()) {
    const auto later = std::ranges::upper_bound(changes->second, time, {}, &Frequency::time);
    if (later != changes->second.begin()) return (later - 1)->megahertz;
  }
  return settings.devices.at(device).megahertz;
}

}  // namespace ada::capture::raw
