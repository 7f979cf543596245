#include "tests/support/ge_log.hpp"

#include "tests/support/files.hpp"

namespace ada::test {

std::string GeLog::header(std::int64_t records) {
  return "Profiler version: 1.0, dump start, records num: " + std::to_string(records) + '\n';
}

GeLog& GeLog::thread(std::int64_t id) {
  thread_ = id;
  return *this;
}

GeLog& GeLog::start(std::string_view op, std::string_view event, Nanos time) {
  return record(op, event, time, "Start");
}

GeLog& GeLog::end(std::string_view op, std::string_view event, Nanos time) {
  return record(op, event, time, "End");
}

GeLog& GeLog::instant(std::string_view op, std::string_view event, Nanos time) {
  return record(op, event, time, "");
}

GeLog& GeLog::span(std::string_view op, std::string_view event, Nanos from, Nanos to) {
  return start(op, event, from).end(op, event, to);
}

std::string GeLog::dump() const { return header(count_).append(records_).append(end_marker); }

GeLog& GeLog::record(std::string_view op, std::string_view event, Nanos time, std::string_view mark) {
  records_.append(std::to_string(epoch + time)).append(" ").append(std::to_string(thread_));
  if (op.empty()) {
    records_.append(" UNKNOWN(-1)");
  } else {
    records_.append(" [").append(op).append("]");
  }
  records_.append(" [").append(event).append("] ").append(mark).append("\n");
  ++count_;
  return *this;
}

std::string labelled(std::string_view label, std::string_view text) {
  std::string result;
  for (const std::string& line : lines(text)) result.append(label).append(line).append("\n");
  return result;
}

std::string busy_dump(std::int64_t calls) {
  constexpr Nanos period = 10 * microsecond;
  GeLog log;
  for (std::int64_t call = 0; call < calls; ++call) {
    const Nanos at = (call * period) + 1;
    log.thread(1 + (call % 3))
        .span("", "Tiling", at + 100, at + 1100 + (call % 977))
        .span("", "rtKernelLaunch", at + 3000, at + 5000 + (call % 1999))
        .span("Op" + std::to_string(call % 50), "OpExecute", at, at + 8000);
  }
  return log.thread(1).span("Model", "ModelExecute", 0, calls * period).dump();
}

}  // namespace ada::test
