#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/limits.hpp"
#include "stages/gpu/importer.hpp"

namespace ada::gpu {
namespace {

nlohmann::json parse_metadata(std::string_view value) {
  const auto is_shallow = [](int depth, nlohmann::json::parse_event_t /*event*/,
                             const nlohmann::json& /*parsed*/) {
    return std::cmp_less(depth, limits::json_depth.most);
  };
  return nlohmann::json::parse(value, is_shallow, false);
}

nlohmann::json member_of(const nlohmann::json& object, const char* key) {
  return object.is_object() ? object.value(key, nlohmann::json()) : nlohmann::json();
}

// Takes each card's name and capacity.
void read_device_properties(std::string_view value, MemoryLog& memory, DeviceWork& work) {
  for (const nlohmann::json& card : parse_metadata(value)) {
    const nlohmann::json id = member_of(card, "id");
    if (const nlohmann::json name = member_of(card, "name");
        name.is_string() && !name.get<std::string>().empty())
      work.setup.try_emplace("card", name.get<std::string>());
    const nlohmann::json bytes = member_of(card, "totalGlobalMem");
    if (id.is_number_integer() && bytes.is_number_integer())
      memory.set_capacity(id.get<std::int64_t>(), bytes.get<std::int64_t>());
  }
}

// Takes the world's size and its groups, and returns the rank.
std::optional<int> read_distributed_info(std::string_view value, JobFacts& job) {
  using Json = nlohmann::json;
  const Json info = parse_metadata(value);
  // A program that has passed the file on may write 3 as 3.0 or "3".
  const auto rank_in = [](const Json& written) -> std::optional<int> {
    const Json number =
        written.is_string() ? Json::parse(written.get<std::string>().substr(0, 32), nullptr, false) : written;
    const double rank = number.is_number() ? number.get<double>() : -1;
    if (rank < 0 || rank > limits::job_ranks.most || rank != std::floor(rank)) return std::nullopt;
    return static_cast<int>(rank);
  };
  const auto text = [](const Json& name) {
    return name.is_string() ? name.get<std::string>() : std::string();
  };

  if (const std::optional<int> size = rank_in(member_of(info, "world_size"))) job.world_size = *size;
  for (const Json& config : member_of(info, "pg_config")) {
    JobFacts::Group group{.id = text(member_of(config, "pg_name")),
                          .role = text(member_of(config, "pg_desc"))};
    if (group.role == "undefined" || group.role == "default_pg") group.role.clear();
    for (const Json& member : member_of(config, "ranks"))
      group.members.push_back(rank_in(member).value_or(-1));
    if (!member_of(config, "ranks").is_array() || std::ranges::count(group.members, -1) > 0)
      group.members.clear();
    if (!group.id.empty()) job.groups.push_back(std::move(group));
  }
  return rank_in(member_of(info, "rank"));
}

}  // namespace

void read_trace_metadata(std::string_view key, std::string_view value, const ImportTarget& target) {
  DeviceWork& work = *target.recording.device_work;
  if (key == "deviceProperties") read_device_properties(value, target.memory, work);
  if (key == "distributedInfo")
    target.recording.rank = target.facts.rank = read_distributed_info(value, work.job);
}

}  // namespace ada::gpu
