#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// A server of three layers, as a kernel table and as a timeline. By default every kernel takes 100 µs, so a
// pass takes 2.8 ms, and before each pass the host schedules for 1 ms.
class MadeServer {
 public:
  struct Batch {
    int tokens;
    int requests;
    std::string range;  // around its launches, if any
    bool is_replayed = false;
    int slow_attention = 100;  // µs, in the middle layer
  };

  explicit MadeServer(const std::vector<Batch>& batches) {
    events_.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", 1}, {"args", {{"name", "Python"}}}});
    events_.push_back(
        {{"ph", "M"}, {"name", "process_name"}, {"pid", 2}, {"args", {{"name", "Ascend Hardware"}}}});
    for (const auto& [tokens, requests, range, is_replayed, slow_attention] : batches) {
      host_span("schedule", 1000);
      now_ += 1000;
      is_in_graph_ = is_replayed;
      if (is_replayed) task("MODEL_EXECUTE", 1, 1, {{"Task Type", "MODEL_EXECUTE"}});
      if (!range.empty()) host_span(range, 2750);
      kernel("GatherV2", fmt::format("32000,1024;{}", tokens), "");
      for (int layer = 0; layer < 3; ++layer) {
        kernel("RmsNorm", "", "");
        matmul(tokens, 3072);
        kernel("FusedInferAttentionScore", "", "", layer == 1 ? slow_attention : 100);
        matmul(tokens, 1024);
        kernel("RmsNorm", "", "");
        matmul(tokens, 8192);
        kernel("SwiGlu", "", "");
        matmul(tokens, 1024);
      }
      kernel("RmsNorm", "", "");
      matmul(requests, 32000);
      kernel("ArgMaxV2", fmt::format("{},32000", requests), "");
    }
    write_file(folder_ / "a_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", table_);
    write_file(folder_ / "a_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", events_.dump());
  }

  [[nodiscard]] Path path() const { return folder_ / "a_ascend_pt"; }

 private:
  void host_span(const std::string& name, int duration) {
    events_.push_back({{"ph", "X"},
                       {"name", name},
                       {"cat", "cpu_op"},
                       {"pid", 1},
                       {"tid", 1},
                       {"ts", now_},
                       {"dur", duration}});
  }

  void kernel(const std::string& type, const std::string& inputs, const std::string& output,
              int duration = 100) {
    table_ += fmt::format("0,aclnn{0},{0},AI_CORE,{1},{2},\"{3}\",DT_BF16;DT_BF16,ND;ND,\"{4}\",DT_BF16,ND\n",
                          type, now_, duration, inputs, output);
    task("aclnn" + type, 0, duration,
         {{"Task Type", "AI_CORE"}, {"Model Id", is_in_graph_ ? 7 : 0xFFFF'FFFF}});
    now_ += duration;
  }

  void task(const std::string& name, int stream, int duration, const Json& args) {
    events_.push_back({{"ph", "X"},
                       {"name", name},
                       {"pid", 2},
                       {"tid", stream},
                       {"ts", now_},
                       {"dur", duration},
                       {"args", args}});
    for (const bool is_source : {true, false}) {
      events_.push_back({{"ph", is_source ? "s" : "f"},
                         {"cat", "HostToDevice"},
                         {"name", "launch"},
                         {"id", (2 * now_) + stream},
                         {"pid", is_source ? 1 : 2},
                         {"tid", is_source ? 1 : stream},
                         {"ts", now_}});
    }
  }

  void matmul(int rows, int columns) {
    kernel("MatMulV2", fmt::format("{},1024;{},1024", rows, columns), fmt::format("{},{}", rows, columns));
  }

  Scratch folder_;
  bool is_in_graph_ = false;
  int now_ = 1'000'000;
  std::string table_ =
      "Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,Input "
      "Formats,"
      "Output Shapes,Output Data Types,Output Formats\n";
  Json events_ = Json::array();
};

}  // namespace ada::test
