#include "grammars/capture/raw/layouts.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "grammars/capture/gc_record.hpp"
#include "grammars/capture/raw/torch_records.hpp"

namespace ada::capture::raw {
namespace {

constexpr std::uint16_t host_magic = 0x5A5A;
constexpr std::uint16_t scheduler_magic = 0x6BD3;

constexpr Layout of_host(Content content, std::string_view name, std::size_t size) {
  return {content, Folder::host, name, Framing::fixed, size, host_magic};
}

constexpr auto known_layouts = std::to_array<Layout>({
    {Content::names, Folder::host, "additional.hash_dic", Framing::lines},
    {Content::type_names, Folder::host, "additional.type_info_dic", Framing::lines},
    of_host(Content::stream_width, "compact.expand_stream_spec", 64),
    of_host(Content::calls, "api_event.data", 40),
    of_host(Content::tracks, "compact.task_track", 64),
    of_host(Content::nodes, "compact.node_basic_info", 64),
    of_host(Content::tensors, "additional.tensor_info", 256),
    of_host(Content::contexts, "additional.context_id_info", 256),
    of_host(Content::collectives, "compact.hccl_op_info", 64),
    of_host(Content::parts, "additional.hccl_info", 256),
    of_host(Content::graph_streams, "compact.capture_stream_info", 64),
    of_host(Content::graph_kernels, "additional.capture_op_info", 256),
    {Content::long_graph_kernels, Folder::host, "variable.capture_op_info", Framing::headed, 0, host_magic},
    of_host(Content::aicpu_groups, "additional.mc2_comm_info", 256),
    of_host(Content::markers, "additional.msproftx", 256),
    {Content::logs, Folder::device, "stars_soc.data", Framing::fixed, 64, scheduler_magic, 2},
    {Content::counters, Folder::device, "ffts_profile.data", Framing::fixed, 128, scheduler_magic, 2},
    {Content::flips, Folder::device, "ts_track.data", Framing::fixed, 40},
    {Content::frequencies, Folder::device, "lpmInfoConv.data", Framing::fixed, 888},
    {Content::aicpu_parts, Folder::device, "aicpu.data", Framing::fixed, 256, host_magic},
    {Content::python_names, Folder::framework, "torch.python_tracer_hash", Framing::tagged},
    {Content::torch_ops, Folder::framework, "torch.op_range", Framing::tagged},
    {Content::queue_marks, Folder::framework, "torch.op_mark", Framing::tagged},
    {Content::python_events, Folder::framework, "torch.python_tracer_func", Framing::fixed, 33},
    {Content::memory, Folder::framework, "torch.memory_usage", Framing::tagged},
    {Content::pauses, Folder::framework, "torch.gc_record", Framing::fixed, gc::record_size},
});

// Takes a number, and the `lead` before it, off the end of a name.
std::optional<std::uint32_t> take_last_number(std::string_view& name, std::string_view lead) {
  const std::size_t at = name.rfind(lead);
  if (at == std::string_view::npos) return std::nullopt;
  std::uint32_t number = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data() + at + lead.size(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  name = name.substr(0, at);
  return number;
}

}  // namespace

const Layout& layout_of(Content content) {
  return *std::ranges::find(known_layouts, content, &Layout::content);
}

std::optional<SliceName> parse_slice_name(Folder folder, std::string_view name) {
  const std::optional<std::uint32_t> number =
      folder == Folder::framework ? 0 : take_last_number(name, ".slice_");
  if (!number) return std::nullopt;
  std::string_view kind = name;
  if (folder == Folder::device && !take_last_number(kind, ".")) return std::nullopt;
  if (folder == Folder::host) {
    if (!kind.starts_with("aging.") && !kind.starts_with("unaging.")) return std::nullopt;
    kind.remove_prefix(kind.find('.') + 1);
  }
  const auto* layout = std::ranges::find(known_layouts, kind, &Layout::name);
  if (layout == known_layouts.end() || layout->folder != folder) return std::nullopt;
  return SliceName{layout, name, *number};
}

bool is_of_older_layout(std::string_view name) {
  constexpr auto starts =
      std::to_array<std::string_view>({"AclModule.acl_", "Runtime.task_track.", "runtime.task_track.",
                                       "Framework.task_desc_info.", "hwts.data.", "torch.python_func_call"});
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool begins_with_record(const Layout& layout, std::string_view bytes) {
  std::size_t records = 0;
  std::size_t sound = 0;
  for (std::size_t at = 0; at + layout.magic_at + sizeof layout.magic <= bytes.size(); at += layout.size) {
    if (bytes.substr(at, layout.size).find_first_not_of('\0') != std::string_view::npos) ++records;
    if (layout.has_magic(bytes.data() + at)) ++sound;
  }
  return 2 * sound > records || records == 0;
}

std::size_t whole_length(const Layout& layout, std::string_view bytes) {
  std::size_t length = 0;
  for (std::string_view rest = bytes; const auto record = next_record(layout.framing, rest);) {
    if (layout.framing != Framing::lines && (record->empty() || !layout.has_magic(record->data()))) break;
    length = bytes.size() - rest.size();
  }
  return length;
}

std::optional<std::size_t> find_record(const Layout& layout, std::string_view bytes, bool is_end) {
  const auto take_valid = [&](std::string_view& rest) {
    const std::optional<std::string_view> record = next_record(layout.framing, rest);
    if (!record) return false;
    return layout.framing == Framing::tagged ? is_torch_record(layout.content, *record)
                                             : layout.has_magic(record->data());
  };
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string_view rest = bytes.substr(at);
    if (take_valid(rest) && ((is_end && rest.empty()) || take_valid(rest))) return at;
  }
  return std::nullopt;
}

std::optional<std::string_view> next_record(Framing framing, std::string_view& bytes) {
  const auto take = [&](std::size_t from, std::size_t to, std::size_t next) {
    const std::string_view record = bytes.substr(from, to - from);
    bytes.remove_prefix(next);
    return record;
  };
  if (framing == Framing::lines) {
    const std::size_t end = bytes.find('\n');
    return end == std::string_view::npos ? std::nullopt : std::optional(take(0, end, end + 1));
  }
  const bool is_tagged = framing == Framing::tagged;
  const std::size_t head = is_tagged ? 6 : 24;
  if (bytes.size() < head) return std::nullopt;
  const std::size_t end = head + Fields(bytes.data()).u32(is_tagged ? 2 : 12);
  return end > bytes.size() ? std::nullopt : std::optional(take(is_tagged ? head : 0, end, end));
}

}  // namespace ada::capture::raw
