#include "stages/gpu/distributed_info.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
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
  const auto is_rank = [](const Json& number) {
    return number.is_number_unsigned() && number <= limits::job_ranks.most;
  };
  const auto text = [](const Json& name) {
    return name.is_string() ? name.get<std::string>() : std::string();
  };

  if (const Json size = field(info, "world_size"); is_rank(size)) job.world_size = size.get<std::int64_t>();
  for (const Json& config : field(info, "pg_config")) {
    JobFacts::Group group{.id = text(field(config, "pg_name")), .role = text(field(config, "pg_desc"))};
    if (group.role == "undefined" || group.role == "default_pg") group.role.clear();
    if (const Json ranks = field(config, "ranks"); ranks.is_array() && std::ranges::all_of(ranks, is_rank))
      ranks.get_to(group.members);
    if (!group.id.empty()) job.groups.push_back(std::move(group));
  }
  const Json rank = field(info, "rank");
  return is_rank(rank) ? std::optional(rank.get<int>()) : std::nullopt;
}

}  // namespace ada::gpu
