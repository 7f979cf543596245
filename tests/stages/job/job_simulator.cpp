#include "tests/stages/job/job_simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <tuple>

#include "core/text/text.hpp"
#include "grammars/capture/communication_json.hpp"
#include "stages/job/rank_work.hpp"
#include "tests/support/json.hpp"

namespace ada::test {
namespace {

class JobSimulator {
 public:
  JobSimulator(std::uint64_t seed, Fault fault) : random_(seed), fault_(fault) {
    while (size() < 4 || size() > 32 || (fault == Fault::heavy_stage && stages_ == 1) ||
           (fault == Fault::more_tokens && data_ == 1) ||
           (fault == Fault::hot_experts && data_ * tensor_ == 1))
      std::tie(data_, tensor_, stages_) = std::tuple{1U << pick(3), 1U << pick(3), 1 + pick(5)};
    micro_batches_ = 2 + pick(3);
    has_steps_ = pick(3) > 0;
    steps_ = has_steps_ ? 1 + pick(3) : 4 + pick(3);
    if (fault == Fault::stalls) steps_ = 9;
    has_experts_ = (pick(3) == 0 || fault == Fault::hot_experts) && data_ * tensor_ > 1;
    names_directions_ = pick(2) == 0;
    const double latest_start = pick(2) == 0 ? 1e6 : 100e6;
    job_.ranks.resize(size());
    for (std::size_t rank = 0; rank < size(); ++rank) {
      devices_.push_back({.now = nanos(between(0, latest_start)),
                          .skew = nanos(between(1e9, 9e9)),
                          .pace = between(0.99, 1.01)});
    }
    make_groups();
    plant_fault();
  }

  SimulatedJob run() && {
    for (step_ = 0; step_ < steps_; ++step_) {
      for (const bool is_forward : {true, false}) {
        for (batch_ = 0; batch_ < micro_batches_; ++batch_) pass(is_forward);
      }
      for (const Group& group : data_groups_) communicate("allReduce", group, group.members, 400'000'000);
      communicate("allReduce", world_, world_.members, 8);
      for (const std::size_t rank : world_.members) compute(rank, "ApplyAdam", 3e6);
    }
    for (std::size_t rank = 0; rank < size(); ++rank) {
      if (!has_steps_) start_late(job_.ranks[rank].tasks);
      number_ops(job_.ranks[rank].tasks);
      job_.ranks[rank].facts.world_size = size();
      for (const auto& [key, traffic] : devices_[rank].traffic)
        job_.ranks[rank].facts.traffic.push_back(traffic);
    }
    return std::move(job_);
  }

 private:
  using Ranks = std::vector<std::size_t>;
  struct Group {
    std::string id;
    Ranks members;
  };
  struct Device {
    Nanos now = 0;
    Nanos skew = 0;
    double pace = 1;
    std::map<std::pair<std::string, std::size_t>, JobFacts::Traffic> traffic;
  };

  // The distributions of <random> differ between libraries.
  std::size_t pick(std::size_t count) { return random_() % count; }
  double between(double low, double high) {
    return low + ((high - low) * static_cast<double>(pick(10'000)) / 1e4);
  }
  static Nanos nanos(double time) { return std::llround(time); }
  [[nodiscard]] std::size_t size() const { return data_ * tensor_ * stages_; }

  Group make_group(const std::string& role, std::size_t first, std::size_t count, std::size_t stride) {
    Group group{capture::communication::group_id(fmt::format("group_name_{}", groups_++))};
    for (std::size_t i = 0; i < count; ++i) group.members.push_back(first + (i * stride));
    for (const std::size_t rank : group.members)
      job_.ranks[rank].facts.groups.push_back({group.id, role, {group.members.begin(), group.members.end()}});
    return group;
  }

  // Ranks count through the tensor groups first, then the data groups, then the stages.
  void make_groups() {
    const std::size_t stage = tensor_ * data_;
    world_ = make_group("default_group", 0, size(), 1);
    for (std::size_t rank = 0; rank < size(); ++rank) {
      if (rank % tensor_ == 0) tensor_groups_.push_back(make_group("tp", rank, tensor_, 1));
      if (rank % stage < tensor_) data_groups_.push_back(make_group("dp", rank, data_, tensor_));
      if (rank < stage) pipelines_.push_back(make_group("pp", rank, stages_, stage));
      if (rank % stage == 0 && has_experts_) expert_groups_.push_back(make_group("ep", rank, stage, 1));
    }
  }

  // As when a kernel is compiled again. None is in the first or last step, which a capture may cut.
  void plant_stalls() {
    std::set<std::int64_t> ranks;
    for (std::size_t step = 1 + pick(2), count = 2 + pick(2); count > 0; --count, step += 1 + pick(2)) {
      const std::size_t rank = pick(size());
      const Nanos length = nanos(between(5, 10) * 60e6 * static_cast<double>(micro_batches_ * stages_));
      stalls_[{rank, step, pick(micro_batches_)}] = length;
      job_.stalled += length;
      ranks.insert(static_cast<std::int64_t>(rank));
    }
    job_.culprits.assign(ranks.begin(), ranks.end());
  }

  void plant_fault() {
    if (fault_ == Fault::stalls) plant_stalls();
    if (fault_ == Fault::none || fault_ == Fault::stalls) return;
    job_.culprits = {static_cast<std::int64_t>(pick(size()))};
    const auto [least, most] = fault_ == Fault::hot_experts ? std::pair(2.0, 4.0) : std::pair(1.2, 1.8);
    fault_size_ = fault_ == Fault::slow_link ? between(4, 10) : between(least, most);
    is_other_variant_ = pick(2) == 0;
    // The ranks of a tensor group share their tokens.
    const std::size_t width = (fault_ == Fault::more_tokens || fault_ == Fault::heavy_stage ? tensor_ : 1) *
                              (fault_ == Fault::heavy_stage ? data_ : 1);
    const std::int64_t first =
        job_.culprits.front() - (job_.culprits.front() % static_cast<std::int64_t>(width));
    job_.culprits.resize(width);
    std::iota(job_.culprits.begin(), job_.culprits.end(), first);
    // A stall is in one step or in all, and adds 5% to 30% to the whole.
    if (pick(2) == 0) stalled_step_ = has_steps_ ? pick(steps_) : 1 + pick(steps_ - 2);
    stalled_batch_ = 1 + pick(micro_batches_ - 1);  // one before the first task would not be in the capture
    stall_ = nanos(between(0.05, 0.3) * 50e6 *
                   static_cast<double>((micro_batches_ + stages_) * (stalled_step_ ? steps_ : 1)));
    if (fault_ != Fault::slow_link) return;
    std::vector<const Group*> groups;
    for (const auto* kind : {&tensor_groups_, &data_groups_, &pipelines_}) {
      for (const Group& group : *kind) {
        if (group.members.size() > 1) groups.push_back(&group);
      }
    }
    const Ranks& members = groups[pick(groups.size())]->members;
    const std::size_t place = pick(members.size() - 1);
    job_.culprits = {static_cast<std::int64_t>(members[place]),
                     static_cast<std::int64_t>(members[place + 1])};
  }

  [[nodiscard]] bool has(Fault fault, std::size_t rank) const {
    return fault_ == fault && std::ranges::count(job_.culprits, static_cast<std::int64_t>(rank)) > 0;
  }

  // Without steps, as in a server, a profiler starts and stops anywhere.
  void start_late(std::vector<SimulatedTask>& tasks) {
    const std::size_t in_step = tasks.size() / steps_;
    tasks.resize(tasks.size() - pick(in_step / 2));
    tasks.erase(tasks.begin(), tasks.begin() + static_cast<std::ptrdiff_t>(pick(in_step / 2)));
    for (SimulatedTask& task : tasks) task.step = -1;
  }

  // Each member counts a group's ops for itself, from the start of its profiler.
  static void number_ops(std::vector<SimulatedTask>& tasks) {
    std::map<std::string, int> serials;
    for (SimulatedTask& task : tasks) {
      if (!task.group.empty())
        task.name =
            fmt::format("hcom_{}__{}_{}_1", task.name, last_digits_of(task.group), serials[task.group]++);
    }
  }

  void add_task(std::size_t rank, std::string name, std::string group, Nanos end, std::string shapes = {}) {
    Device& device = devices_[rank];
    job_.ranks[rank].tasks.push_back({static_cast<int>(step_) + 10, std::move(name), std::move(group),
                                      device.now + device.skew, end - device.now, std::move(shapes),
                                      static_cast<int>(step_) + 10});
    device.now = end + nanos(pick(200) == 0 ? between(1e6, 3e6) : between(5e3, 2e5));
  }

  // A slow card is slow in all kernels, or only in its cubes.
  void compute(std::size_t rank, const std::string& type, double time, int width = 1024) {
    const bool has_more = has(Fault::more_tokens, rank) && type != "ApplyAdam" && type != "GroupedMatmul";
    time *= devices_[rank].pace * between(0.95, 1.05) * (has_more ? fault_size_ : 1);
    if (has(Fault::slow_kernels, rank) && (is_other_variant_ || type.find("Mat") != std::string::npos))
      time *= fault_size_;
    add_task(rank, type, "", devices_[rank].now + nanos(time),
             fmt::format("{},1024;1024,{}", nanos(4096 * (has_more ? fault_size_ : 1)), width));
  }

  // A kernel that ends when all members have arrived.
  void exchange(const char* type, const Group& group) {
    Nanos arrival = 0;
    for (const std::size_t rank : group.members) arrival = std::max(arrival, devices_[rank].now);
    for (const std::size_t rank : group.members)
      add_task(rank, type, "", arrival + nanos(between(5e5, 5.2e5)), "4096,1024");
  }

  void run_experts(const Group& group, bool is_forward) {
    exchange("MoeDistributeDispatchV2", group);
    for (const std::size_t rank : group.members) {
      compute(
          rank, "GroupedMatmul",
          (is_forward ? 4e6 : 8e6) * between(0.85, 1.15) * (has(Fault::hot_experts, rank) ? fault_size_ : 1));
    }
    exchange("MoeDistributeCombineV2", group);
  }

  // Each of `ranks` sends to the next, in a ring.
  void communicate(const char* type, const Group& group, const Ranks& ranks, std::int64_t bytes) {
    if (ranks.size() == 1) return;
    const auto place = [&](std::size_t rank) {
      return std::ranges::find(group.members, rank) - group.members.begin();
    };
    Nanos arrival = 0;
    Nanos transfer = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const std::size_t from = ranks[i];
      const std::size_t to = ranks[(i + 1) % ranks.size()];
      const bool is_slow = has(Fault::slow_link, from) && has(Fault::slow_link, to);
      const Nanos time =
          10'000 + nanos(static_cast<double>(bytes) / between(18, 21) * (is_slow ? fault_size_ : 1));
      JobFacts::Traffic& sum = devices_[from].traffic[{group.id, to}];
      sum = {group.id, place(from), place(to), "HCCS", sum.bytes + bytes, sum.time + time};
      arrival = std::max(arrival, devices_[from].now);
      transfer = std::max(transfer, time);
    }
    for (const std::size_t rank : ranks) {
      const bool is_directed = names_directions_ && std::string_view(type) == "batchSendRecv";
      const char* direction = rank == ranks.front() ? "send" : "receive";
      add_task(rank, is_directed ? direction : type, group.id, arrival + transfer + nanos(between(0, 2e4)));
    }
  }

  void run_layer(const Group& group, bool is_forward) {
    for (const std::size_t rank : group.members) {
      if (has(Fault::host_stall, rank) && is_forward && batch_ == stalled_batch_ &&
          stalled_step_.value_or(step_) == step_)
        devices_[rank].now += stall_;
      compute(rank, "MatMul", is_forward ? 10e6 : 20e6);
      if (const auto stall = stalls_.find({rank, step_, batch_}); is_forward && stall != stalls_.end())
        devices_[rank].now += stall->second;
      compute(rank, "Softmax", is_forward ? 3e6 : 6e6);
      // A heavy stage has the model's head, or a further layer.
      if (has(Fault::heavy_stage, rank))
        compute(rank, "MatMul", is_forward ? 10e6 : 20e6, is_other_variant_ ? 151'936 : 1024);
    }
    communicate("allReduce", group, group.members, 48'000'000);
  }

  // One micro-batch through all stages.
  void pass(bool is_forward) {
    for (std::size_t turn = 0; turn < stages_; ++turn) {
      const std::size_t stage = is_forward ? turn : stages_ - 1 - turn;
      for (std::size_t copy = 0; copy < data_; ++copy)
        run_layer(tensor_groups_[(stage * data_) + copy], is_forward);
      if (has_experts_) run_experts(expert_groups_[stage], is_forward);
      if (turn + 1 == stages_) break;
      for (const Group& group : pipelines_) {
        communicate("batchSendRecv", group,
                    {group.members[stage], group.members[is_forward ? stage + 1 : stage - 1]}, 32'000'000);
      }
    }
  }

  std::mt19937_64 random_;
  Fault fault_;
  std::size_t data_ = 0, tensor_ = 0, stages_ = 0, micro_batches_ = 0, steps_ = 0;
  bool has_steps_ = false, has_experts_ = false, names_directions_ = false, is_other_variant_ = false;
  std::size_t groups_ = 0;
  Group world_;
  std::vector<Group> tensor_groups_, data_groups_, pipelines_, expert_groups_;
  std::vector<Device> devices_;
  double fault_size_ = 1;
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, Nanos>
      stalls_;  // by rank, step and micro-batch
  Nanos stall_ = 0;
  std::optional<std::size_t> stalled_step_;
  std::size_t stalled_batch_ = 0;
  std::size_t step_ = 0, batch_ = 0;
  SimulatedJob job_;
};

Json simulated_metadata(const JobFacts& facts) {
  Json metadata{{"distributed_args", {{"world_size", facts.world_size.value_or(0)}}}};
  for (std::size_t number = 0, found = 0; found < facts.groups.size(); ++number) {
    const std::string name = fmt::format("group_name_{}", number);
    const auto group =
        std::ranges::find(facts.groups, capture::communication::group_id(name), &JobFacts::Group::id);
    if (group == facts.groups.end()) continue;
    metadata["parallel_group_info"][name] = {{"group_name", group->role}, {"global_ranks", group->members}};
    ++found;
  }
  return metadata;
}

}  // namespace

SimulatedJob simulate_job(std::uint64_t seed, Fault fault) { return JobSimulator(seed, fault).run(); }

void write_captures(const SimulatedJob& job, const std::filesystem::path& folder) {
  for (std::size_t number = 0; const SimulatedRank& rank : job.ranks) {
    const bool has_steps = rank.tasks.front().step >= 0;
    std::string table = fmt::format(
        "{}Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,Input "
        "Formats,Output Shapes,Output Data Types,Output Formats\n",
        has_steps ? "Step Id," : "");
    Json ops;
    for (const auto& [number_of_step, name, group, start, duration, shapes, iteration] : rank.tasks) {
      const std::string step = has_steps ? std::to_string(number_of_step) : "";
      table += fmt::format("{}{}{},{},{},{},{},\"\"\"{}\"\"\",,,,,\n", step, has_steps ? "," : "", name,
                           name.substr(0, name.find("__")), group.empty() ? "AI_CORE" : "HCCL",
                           micros_text(start), micros_text(duration), shapes);
      if (group.empty()) continue;
      ops[fmt::format("step{}", step)]["collective"][fmt::format("{}@{}", name, group)]
         ["Communication Time Info"] = {{"Start Timestamp(us)", to_micros(start)},
                                        {"Elapse Time(ms)", fraction(duration, millisecond)}};
    }
    Json matrix;
    for (const auto& [group, from, to, transport, bytes, time] : rank.facts.traffic) {
      matrix["step10"]["collective"]["allreduce-total@" + group][fmt::format("{}-{}", from, to)] = {
          {"Transport Type", transport},
          {"Transit Size(MB)", fraction(bytes, 1'000'000)},
          {"Transit Time(ms)", fraction(time, millisecond)}};
    }
    const Path capture = folder / fmt::format("rank{}_ascend_pt", number);
    write_file(capture / fmt::format("profiler_info_{}.json", number++), "{}");
    write_file(capture / "profiler_metadata.json", simulated_metadata(rank.facts).dump());
    write_file(capture / "ASCEND_PROFILER_OUTPUT/kernel_details.csv", table);
    write_file(capture / "ASCEND_PROFILER_OUTPUT/communication.json", ops.dump());
    write_file(capture / "ASCEND_PROFILER_OUTPUT/communication_matrix.json", matrix.dump());
  }
}

}  // namespace ada::test
