#include "stages/steps/assembler.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/model/error.hpp"
#include "stages/steps/problems.hpp"

namespace ada::step {
namespace {

constexpr std::uint64_t forward_tag = 1;
constexpr std::uint64_t backward_tag = 2;
constexpr std::uint64_t early_end_tag = 255;  // of early releases
constexpr std::uint64_t late_end_tag = 65'535;

}  // namespace

void Assembler::add(const Record& record) {
  if (end_tag_ != 0) {
    take(record);
    return;
  }
  waiting_.push_back(record);
  limits::step_records.check(waiting_.size());
  if (record.tag == late_end_tag) choose_end_tag(late_end_tag);
  if (record.tag == forward_tag && std::exchange(has_seen_forward_, true)) choose_end_tag(early_end_tag);
}

void Assembler::finish() {
  if (end_tag_ == 0) choose_end_tag(early_end_tag);
  problems_.add(problems::unfinished_step, 0, step_records_);
}

void Assembler::choose_end_tag(std::uint64_t tag) {
  end_tag_ = tag;
  for (const Record& record : std::exchange(waiting_, {})) take(record);
}

void Assembler::take(const Record& record) {
  ++step_records_;
  if (record.tag == 0 || record.tag > end_tag_) {
    take_marker(record.tag);
  } else if (record.tag == forward_tag) {
    step_.forward = record.count;
  } else if (record.tag == backward_tag) {
    step_.backward = record.count;
  } else if (record.tag == end_tag_) {
    close_step(record.count);
  } else {
    step_.reduce_points.push_back(record);
    limits::step_records.check(step_.reduce_points.size());
  }
}

// A record with the job's id as its tag begins each step.
void Assembler::take_marker(std::uint64_t job) {
  if (job_ != 0 && job != job_) {
    throw ContentError(
        fmt::format("job id mismatch: job {} follows job {}", job, job_),
        "The slices are from different jobs, or are damaged. Keep each job in its own folder.");
  }
  job_ = job;
  if (step_.forward == 0) return;
  problems_.add(problems::lost_ends, 0);
  previous_end_.reset();
  clear_step();
}

void Assembler::close_step(std::uint64_t end) {
  step_.start = previous_end_.value_or(step_.forward);
  previous_end_ = step_.end = end;
  if (!std::exchange(skips_next_step_, false)) {
    ++step_.number;
    if (step_.forward != 0 && step_.backward != 0 && end != 0) {
      handle_(step_);
    } else {
      problems_.add(problems::incomplete_steps, 0);
    }
  }
  clear_step();
}

void Assembler::clear_step() {
  step_.forward = step_.backward = 0;
  step_.reduce_points.clear();
  step_records_ = 0;
}

}  // namespace ada::step
