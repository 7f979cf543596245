#include "stages/cpu_ops/reader.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"
#include "grammars/cpu_ops/calls.hpp"
#include "stages/cpu_ops/totals.hpp"

namespace ada::cpu_op {
namespace {

constexpr ProblemKind damaged_lines{"damaged_lines",
                                    "lines are skipped, because they do not begin with name;HostCpuOps;"};
constexpr ProblemKind damaged_runs{
    "damaged_runs", "runs are skipped, because their form is not start,duration or start,duration,thread"};

struct CallBatch : Reader::Batch {
  Parsed parsed;
};

class CallReader : public Reader {
 public:
  CallReader(SortSpace& space, RecordingHandler handle, std::string id)
      : handle_(std::move(handle)), id_(std::move(id)), recording_(space, catalog_) {}

  Cut cut(std::string_view pending, Flow /*flow*/) override { return cpu_op::cut(pending); }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override { return std::make_unique<CallBatch>(); }

  void parse(Block block, Batch& batch) const override {
    cpu_op::parse(block.text, dynamic_cast<CallBatch&>(batch).parsed);
  }

  void take(Batch& batch) override {
    const Parsed& parsed = dynamic_cast<CallBatch&>(batch).parsed;
    std::span<const Call> runs = parsed.runs;
    for (const Line& line : parsed.lines) {
      recording_.problems.add(damaged_runs, first_line_ + line.number, line.damaged_runs);
      if (line.name.empty()) {
        recording_.problems.add(damaged_lines, first_line_ + line.number);
      } else {
        add_calls(line.name, runs.first(line.runs));
      }
      runs = runs.subspan(line.runs);
    }
    first_line_ += parsed.newlines;
  }

  void finish() override {
    if (recording_.records == 0) {
      throw ContentError(
          "the file has no run of any operator",
          "The file must be UTF-8. Each line has the form name;HostCpuOps;start,duration start,duration ...");
    }
    recording_.analysis = std::make_shared<Details>(id_, std::move(operators_));
    handle_(recording_);
  }

 private:
  void add_calls(std::string_view name, std::span<const Call> runs) {
    const NameId op = catalog_->ops.intern(name);
    const NameId type =
        catalog_->add_event(type_name(name), [](auto) { return EventTraits{.phase = Phase::compute}; });
    const KindId kind = catalog_->add_kind({.op = op, .owner = op, .event = type});
    if (op > operators_.size()) operators_.push_back({.name = catalog_->ops[op]});
    Total& total = operators_[op - 1];
    for (const Call& call : runs) {
      recording_.spans.add({call.start, call.end, kind, track_of(call.thread)});
      total.milliseconds += call.milliseconds;
    }
    total.runs += std::ssize(runs);
    recording_.records += std::ssize(runs);
  }

  TrackId track_of(std::int64_t thread) {
    const auto [place, is_new] = tracks_.try_emplace(thread);
    if (is_new) {
      place->second = catalog_->add_track({.process = "Host CPU",
                                           .thread = thread,
                                           .title = fmt::format("Worker {}", thread),
                                           .nests = false});
    }
    return place->second;
  }

  RecordingHandler handle_;
  std::string id_;
  std::shared_ptr<Catalog> catalog_ = std::make_shared<Catalog>();
  Recording recording_;
  std::vector<Total> operators_;  // by their id minus 1
  boost::unordered_flat_map<std::int64_t, TrackId> tracks_;
  std::uint64_t first_line_ = 1;  // of the next block
};

}  // namespace

std::unique_ptr<Reader> make_reader(SortSpace& space, RecordingHandler handle, std::string id) {
  return std::make_unique<CallReader>(space, std::move(handle), std::move(id));
}

}  // namespace ada::cpu_op
