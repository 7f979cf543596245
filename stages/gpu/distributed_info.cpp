#include "stages/gpu/distributed_info.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/limits.hpp"

namespace ada::gpu {

std::optional<int> read_distributed_info(std::string_view value, JobFacts& job) {
  using Json = nlohmann::json;
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
    return std::cmp_less(depth, limits::json_depth.most);
  };
  const Json info = Json::parse(value, is_shallow, false);
  const auto field = [](const Json& object, const char* key) {
    return object.is_object() ? object.value(key, Json()) : Json();
  };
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

  if (const std::optional<int> size = rank_in(field(info, "world_size"))) job.world_size = *size;
  for (const Json& config : field(info, "pg_config")) {
    JobFacts::Group group{.id = text(field(config, "pg_name")), .role = text(field(config, "pg_desc"))};
    if (group.role == "undefined" || group.role == "default_pg") group.role.clear();
    for (const Json& member : field(config, "ranks")) group.members.push_back(rank_in(member).value_or(-1));
    if (!field(config, "ranks").is_array() || std::ranges::count(group.members, -1) > 0)
      group.members.clear();
    if (!group.id.empty()) job.groups.push_back(std::move(group));
  }
  return rank_in(field(info, "rank"));
}

}  // namespace ada::gpu
