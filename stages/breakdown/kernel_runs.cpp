#include "stages/breakdown/kernel_runs.hpp"

#include <algorithm>
#include <string>

namespace ada::booking {
namespace {

constexpr std::size_t shortest_run = 3;
constexpr std::size_t longest_run = 64;
// Within one stretch. With fewer, the same kernels may be neighbours by chance.
constexpr std::int64_t fewest_repeats = 4;
// Of one stretch, which bounds the memory on kernels in random order.
constexpr std::size_t most_repeated_runs = 32;

// Kernels that read and write their operands once gain from a fusion. Nothing is known of unknown kernels.
bool gains_from_fusion(structure::Family family) {
  using enum structure::Family;
  return family == elementwise || family == move || family == reduce || family == norm;
}

void add_occurrence(Stretch& stretch, std::span<const std::uint32_t> places, std::uint64_t id,
                    KernelRun& run) {
  Nanos longest = 0;
  run.example.clear();
  run.signatures.clear();
  for (const std::uint32_t place : places) {
    const Task& task = stretch.tasks[place];
    stretch.runs[place] = id;
    run.example.push_back(task.index);
    run.signatures.push_back(task.signature);
    run.time += task.end - task.start;
    run.saving += task.end - task.start;
    longest = std::max(longest, task.end - task.start);
  }
  run.saving -= longest;
  run.kernels += std::ssize(places);
  ++run.count;
}

}  // namespace

void KernelRun::add(const KernelRun& more) {
  // The first kernels of a capture may have been launched before it began.
  example = more.example;
  signatures = more.signatures;
  fusion = more.fusion;
  count += more.count;
  kernels += more.kernels;
  time += more.time;
  saving += more.saving;
}

RunFinder::RunFinder(const TaskSource& source) {
  const TaskIndex& index = source.index;
  std::map<NameId, char> letters;
  facts_.reserve(index.signatures.size());
  for (std::uint32_t signature = 0; signature < index.signatures.size(); ++signature) {
    const auto [known, is_new] = letters.try_emplace(index.group_of(signature).type);
    if (is_new) known->second = matcher_.letter_of(index.catalog->ops[known->first]);
    facts_.push_back({known->first, known->second, gains_from_fusion(source.families[signature])});
  }
}

KernelRuns RunFinder::mark(Stretch& stretch) const {
  stretch.runs.assign(stretch.tasks.size(), 0);
  std::vector<std::uint32_t> kernels;
  for (std::size_t place = stretch.carried; place < stretch.tasks.size(); ++place) {
    if (stretch.tasks[place].task_class != TaskClass::collective)
      kernels.push_back(static_cast<std::uint32_t>(place));
  }
  KernelRuns runs;
  mark_fusions(stretch, kernels, runs);
  mark_repeats(stretch, kernels, runs);
  return runs;
}

void RunFinder::mark_fusions(Stretch& stretch, Places kernels, KernelRuns& runs) const {
  std::string letters;
  for (const std::uint32_t place : kernels) letters += facts_[stretch.tasks[place].signature].letter;
  std::vector<std::uint32_t> fused;
  for (const auto& [fusion, first, count] : matcher_.find(letters)) {
    fused.clear();
    for (const std::uint32_t place : kernels.subspan(first, count)) {
      const bool stays = fusion->keeps_matmuls && stretch.tasks[place].task_class == TaskClass::heavy;
      if (!stays && stretch.runs[place] == 0) fused.push_back(place);
    }
    if (fused.size() < 2) continue;
    const std::uint64_t id = hash_of(fusion->key);
    runs[id].fusion = fusion;
    add_occurrence(stretch, fused, id, runs[id]);
  }
}

// A run reaches from one kernel that is not small to the next, and is known by its types.
void RunFinder::mark_repeats(Stretch& stretch, Places kernels, KernelRuns& runs) const {
  std::vector<std::pair<std::uint64_t, Places>> found;
  boost::unordered_flat_map<std::uint64_t, Sum> totals;
  std::vector<NameId> types;
  Nanos time = 0;
  for (std::size_t i = 0; i <= kernels.size(); ++i) {
    const Task* task = i < kernels.size() ? &stretch.tasks[kernels[i]] : nullptr;
    if (task != nullptr && facts_[task->signature].is_small && stretch.runs[kernels[i]] == 0) {
      types.push_back(facts_[task->signature].type);
      time += task->end - task->start;
      continue;
    }
    if (types.size() >= shortest_run && types.size() <= longest_run) {
      const std::uint64_t id =
          hash_of({reinterpret_cast<const char*>(types.data()), types.size() * sizeof(NameId)});
      found.emplace_back(id, kernels.subspan(i - types.size(), types.size()));
      totals[id].add({time, 1});
    }
    types.clear();
    time = 0;
  }

  std::vector<std::pair<Nanos, std::uint64_t>> repeated;
  for (const auto& [id, total] : totals) {
    if (total.count >= fewest_repeats) repeated.emplace_back(total.time, id);
  }
  std::ranges::sort(repeated, std::greater<>());
  repeated.resize(std::min(repeated.size(), most_repeated_runs));
  for (const auto& [total, id] : repeated) runs.try_emplace(id);
  for (const auto& [id, places] : found) {
    if (const auto run = runs.find(id); run != runs.end()) add_occurrence(stretch, places, id, run->second);
  }
}

}  // namespace ada::booking
