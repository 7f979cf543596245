#include "pipeline/batch/shard.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "core/model/error.hpp"
#include "grammars/common/quantities.hpp"

namespace ada {
namespace {

constexpr std::int64_t most_shards = 1'000'000;

std::optional<std::int64_t> number_in(const Environment& environment, const char* variable) {
  const char* text = environment(variable);
  if (text == nullptr || *text == 0) return std::nullopt;
  const std::optional<std::int64_t> number = parse_count(text);
  if (!number) throw UsageError(fmt::format("{} is \"{}\", not a whole number", variable, text));
  return number;
}

Shard checked(Shard shard) {
  if (shard.index < shard.count && shard.count <= most_shards) return shard;
  throw UsageError(fmt::format("there is no shard {}/{}", shard.index, shard.count),
                   fmt::format("In I/N, I goes from 0 to N-1, and N from 1 to {}.", most_shards));
}

std::optional<Shard> array_shard(const Environment& environment) {
  const auto id = number_in(environment, "SLURM_ARRAY_TASK_ID");
  if (!id) return std::nullopt;
  const auto count = number_in(environment, "SLURM_ARRAY_TASK_COUNT");
  const auto last = number_in(environment, "SLURM_ARRAY_TASK_MAX");
  const std::int64_t first = number_in(environment, "SLURM_ARRAY_TASK_MIN").value_or(0);
  const std::int64_t step =
      std::max<std::int64_t>(1, number_in(environment, "SLURM_ARRAY_TASK_STEP").value_or(1));
  const std::int64_t size =
      last ? saturating_add(std::max<std::int64_t>(0, *last - first) / step, 1) : count.value_or(0);
  if (*id < first || size != count.value_or(size)) {
    throw UsageError("the tasks of this Slurm array are not evenly spaced",
                     "Submit a range, such as --array=0-7, or give --shard $SLURM_ARRAY_TASK_ID/N.");
  }
  return checked({(*id - first) / step, size});
}

std::optional<Shard> process_shard(const Environment& environment) {
  const auto from = [&](const char* index_variable, const char* count_variable) -> std::optional<Shard> {
    const auto index = number_in(environment, index_variable);
    const auto count = number_in(environment, count_variable);
    return index && count ? std::optional(checked({*index, *count})) : std::nullopt;
  };
  // Under Slurm, mpirun's processes inherit the variables of the step that runs its daemons.
  if (const auto shard = from("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")) return shard;
  if (const auto shard = from("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")) return shard;
  // A batch script runs once, however many tasks its job may start.
  const char* kind = environment("ENVIRONMENT");
  if (kind != nullptr && std::string_view(kind) == "BATCH") return Shard();
  return from("SLURM_PROCID", "SLURM_NTASKS");
}

Shard automatic_shard(const Environment& environment) {
  const std::optional<Shard> array = array_shard(environment);
  const std::optional<Shard> process = process_shard(environment);
  if (!array && !process) {
    throw UsageError(
        "auto works only under a Slurm array, srun or Open MPI",
        "None of SLURM_ARRAY_TASK_ID, SLURM_PROCID and OMPI_COMM_WORLD_RANK is set. Give I/N instead.");
  }
  const Shard outer = array.value_or(Shard());
  const Shard inner = process.value_or(Shard());
  return checked({(outer.index * inner.count) + inner.index, outer.count * inner.count});
}

}  // namespace

Shard shard_from(const std::string& text, const Environment& environment) {
  if (text == "auto") return automatic_shard(environment);
  const std::size_t slash = text.find('/');
  const auto index = parse_count(text.substr(0, slash));
  const auto count = slash == std::string::npos ? std::nullopt : parse_count(text.substr(slash + 1));
  if (!index || !count)
    throw UsageError(fmt::format("\"{}\" is not a shard", text), "Give I/N, such as 0/8, or auto.");
  return checked({*index, *count});
}

std::vector<std::int64_t> assign_shards(std::span<const std::string> names, std::int64_t shards) {
  std::map<std::string, std::vector<std::size_t>> families;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string family = names[i].substr(names[i].rfind('/') + 1);
    std::erase_if(family, [](char c) { return c >= '0' && c <= '9'; });
    families[family].push_back(i);
  }
  std::vector<std::int64_t> assigned(names.size());
  for (std::int64_t turn = 0; const auto& [family, members] : families) {
    for (const std::size_t member : members) assigned[member] = turn++ % shards;
  }
  return assigned;
}

}  // namespace ada
