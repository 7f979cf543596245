#include "core/time/stage_timer.hpp"

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>
#include <mutex>
#include <utility>

namespace ada {
namespace {

Nanos read_cpu_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (time.tv_sec * second) + time.tv_nsec;
}

struct StageTotals {
  const char* path = std::getenv("ADA_PA_STAGE_TIMES");
  std::mutex mutex;
  std::map<std::pair<std::string_view, StageTimer::Runs>, Nanos> times;

  ~StageTotals() {
    if (!path) return;
    std::ofstream file(path);
    file << "stage,runs,cpu_ns\n";
    Nanos rest = read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID);
    for (const auto& [key, time] : times) {
      const auto [stage, runs] = key;
      file << stage << (runs == StageTimer::Runs::serially ? ",serially," : ",in parallel,") << time << '\n';
      rest -= time;
    }
    file << "outside the stages,serially," << rest << '\n';
  }
} stage_totals;

// What this thread has added to the totals.
thread_local Nanos time_in_stages = 0;

Nanos uncounted_thread_time() { return read_cpu_clock(CLOCK_THREAD_CPUTIME_ID) - time_in_stages; }

}  // namespace

StageTimer::StageTimer(std::string_view stage, Runs runs) : stage_(stage), runs_(runs) {
  if (stage_totals.path) start_ = uncounted_thread_time();
}

StageTimer::~StageTimer() {
  if (!stage_totals.path) return;
  const Nanos time = uncounted_thread_time() - start_;
  time_in_stages += time;
  const std::scoped_lock lock(stage_totals.mutex);
  stage_totals.times[{stage_, runs_}] += time;
}

}  // namespace ada
