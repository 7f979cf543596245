#include "stages/capture/raw/reading/background.hpp"

#include <algorithm>

#include "core/model/limits.hpp"
#include "grammars/capture/raw/codes.hpp"
#include "stages/capture/raw/reading/pieces.hpp"

namespace ada::capture::raw {
namespace {

constexpr Limit background_records{2'000'000, "records of graphs, streams and frequencies in raw data"};

}  // namespace

Background::Background(const std::filesystem::path& top, std::size_t piece_size, Problems& problems)
    : listing(Listing::of(top)), settings(Settings::of(listing)) {
  problems.add(unfinished_run, 0, settings.has_stopped ? 0 : 1);
  Piece piece;
  for (const Series& series : listing.series) {
    if (!reads(series.layout->content)) continue;
    std::int64_t damaged = 0;
    for (PieceCutter cutter(series, piece_size, problems); cutter.next(piece);)
      damaged += piece.for_each_record([&](std::string_view record) { return add(series, record); });
    problems.add(damaged_records, 0, damaged);
  }
  for (auto& [stream, ends] : stream_ends) std::ranges::sort(ends);
  for (auto& [device, changes] : frequencies) std::ranges::stable_sort(changes, {}, &Frequency::time);
  settle_graphs();
}

bool Background::reads(Content content) {
  using enum Content;
  return content < calls || (content >= graph_streams && content <= aicpu_groups) || content == flips ||
         content == Content::frequencies;
}

bool Background::add(const Series& series, std::string_view record) {
  const Fields fields(record.data());
  const Content content = series.layout->content;
  background_records.check(notes_);
  if (content == Content::names || content == Content::type_names) {
    const std::optional<DictionaryLine> line = parse_dictionary_line(record, content == Content::type_names);
    if (line && content == Content::names) dictionary.add_name(line->key, line->text);
    if (line && content == Content::type_names) dictionary.add_type(line->level, line->key, line->text);
    return line || record.empty();
  }
  if (content == Content::python_names) {
    const std::optional<PythonNameRecord> name = decode_python_name(record);
    if (name) dictionary.add_python_name(name->key, name->name);
    return name.has_value();
  }
  if (content == Content::graph_streams) return add_graph_stream(fields);
  if (content == Content::graph_kernels || content == Content::long_graph_kernels)
    return add_graph_kernel(record);
  if (content == Content::stream_width) has_wide_streams |= decode_wide_streams(fields);
  if (content == Content::aicpu_groups) {
    const AicpuGroupRecord group = decode_aicpu_group(fields);
    aicpu_kernel_streams[group.kernel_stream] = group.group;
    ++notes_;
  }
  if (series.layout->folder == Folder::device) add_of_device(content, series.device, fields);
  return true;
}

void Background::add_of_device(Content content, std::uint16_t device, Fields record) {
  const TickClock& clock = settings.devices.at(device).clock;
  if (content == Content::frequencies) {
    for (const auto [time, megahertz] : decode_frequencies(record)) {
      if (clock.time_of(time) >= 0 && megahertz > 0)
        frequencies[device].push_back({clock.time_of(time), static_cast<double>(megahertz)});
      ++notes_;
    }
  } else if (const std::optional<StreamEndRecord> end = decode_stream_end(record)) {
    stream_ends[stream_key(device, end->stream)].push_back(clock.time_of(end->time));
    ++notes_;
  }
}

bool Background::add_graph_stream(Fields record) {
  graph_records_.emplace_back(settings.host_clock.time_of(decode_header(record).time),
                              decode_graph_stream(record));
  ++notes_;
  return true;
}

bool Background::add_graph_kernel(std::string_view record) {
  std::string tensors;
  const std::optional<GraphKernelRecord> kernel = decode_graph_kernel(record, tensors);
  if (!kernel || kernel->device > 0xFFFF || kernel->stream > 0xFFFF) return false;
  const NodeRecord& node = kernel->node;
  const StreamKey stream =
      stream_key(static_cast<std::uint16_t>(kernel->device), static_cast<std::uint16_t>(kernel->stream));
  graph_kernels_[{stream, static_cast<std::uint16_t>(kernel->task)}] = {
      .name = dictionary.name(node.op),
      .type = dictionary.name(node.type),
      .core = texts.intern(name_or_code(core_name, node.core)),
      .tensors = texts.intern(tensors),
      .blocks = node.blocks};
  ++notes_;
  return true;
}

// The record that destroys a graph names no stream, and a model's number is used again.
void Background::settle_graphs() {
  std::ranges::stable_sort(graph_records_, {}, [](const auto& record) { return record.first; });
  std::map<std::pair<std::uint16_t, std::uint16_t>, std::vector<std::pair<StreamKey, std::size_t>>> of_models;
  for (const auto& [time, record] : std::exchange(graph_records_, {})) {
    auto& lives = of_models[{record.device, record.model}];
    if (record.is_destroyed) {
      for (const auto& [stream, life] : std::exchange(lives, {})) graph_streams_[stream][life].to = time;
      continue;
    }
    const StreamKey stream = stream_key(record.device, record.stream);
    lives.emplace_back(stream, graph_streams_[stream].size());
    graph_streams_[stream].push_back({time});
    if (const auto group = aicpu_kernel_streams.find(record.original_stream);
        group != aicpu_kernel_streams.end())
      aicpu_kernel_streams.emplace(record.stream, group->second);
  }
}

bool Background::is_in_graph(StreamKey stream, Nanos time) const {
  const auto lives = graph_streams_.find(stream);
  if (lives == graph_streams_.end()) return false;
  const auto later = std::ranges::upper_bound(lives->second, time, {}, &GraphStream::from);
  return later != lives->second.begin() && time <= (later - 1)->to;
}

const Work* Background::graph_kernel(StreamKey stream, std::uint16_t task, Nanos time) const {
  const auto kernel = graph_kernels_.find({stream, task});
  if (kernel == graph_kernels_.end()) return nullptr;
  return !graph_streams_.contains(stream) || is_in_graph(stream, time) ? &kernel->second : nullptr;
}

double Background::megahertz_at(std::uint16_t device, Nanos time) const {
  if (const auto changes = frequencies.find(device); changes != frequencies.end()) {
    const auto later = std::ranges::upper_bound(changes->second, time, {}, &Frequency::time);
    if (later != changes->second.begin()) return (later - 1)->megahertz;
  }
  return settings.devices.at(device).megahertz;
}

}  // namespace ada::capture::raw
