#pragma once

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

// fixtures/train_ascend_pt has two steps of 10 ms. The manual works through its figures.
namespace ada::test {

inline Path made_capture() { return fixture("train_ascend_pt"); }
inline std::string made_trace() {
  return read_file(made_capture() / "ASCEND_PROFILER_OUTPUT/trace_view.json");
}
inline Json made_events() { return Json::parse(made_trace()); }

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// One run with --json.
struct CaptureRun {
  explicit CaptureRun(const Path& input, Strings flags = {}, const std::string& piped = {}) {
    flags.insert(flags.end(), {input, "-o", out.path(), "--json"});
    result = run(flags, {.input = piped});
    if (result.status == 0) json = json_lines(result.out).at(0);
  }

  static CaptureRun on_trace(const std::string& text, const Strings& flags = {}) {
    const Scratch folder;
    return CaptureRun(write_file(folder / "trace_view.json", text), flags);
  }

  // Without the header.
  [[nodiscard]] Strings rows(const std::string& report) const {
    Strings text = lines(read_file(out / report));
    for (std::string& line : text) line.pop_back();
    return {text.begin() + 1, text.end()};
  }

  // The finding of that kind, its text and its action. Each is empty if there is none.
  [[nodiscard]] Json found(const std::string& key) const {
    for (const Json& one : json["ranking"]["findings"]) {
      if (one["kind"] == key) return one;
    }
    return Json::object();
  }
  [[nodiscard]] std::string finding(const std::string& key) const { return found(key).value("text", ""); }
  [[nodiscard]] std::string action(const std::string& key) const {
    const Json own = found(key).value("action", Json());
    return own.is_null() ? "" : own.get<std::string>();
  }

  // The verdict and all findings.
  [[nodiscard]] std::string said() const {
    return json["verdict"].dump() + json["ranking"]["findings"].dump();
  }

  Scratch out;
  Result result;
  Json json;
};

inline Strings made_free_time() {
  return {"not_issued,enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__,train.py(41): train,3000",
          "queued,aclopCompileAndExecute,,1200",
          "not_issued,ProfilerStep,,950",
          "launched,,,300",
          "not_issued,aten::mm,model.py(17): forward,100",
          "queued,,,50",
          "queued,Dequeue@aclnnMm,,50",
          "not_issued,aclrtSynchronizeStream,train.py(52): train,40",
          "not_issued,aten::item,train.py(52): train,10"};
}

}  // namespace ada::test
