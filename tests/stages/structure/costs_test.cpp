#include "stages/structure/costs.hpp"

#include <doctest/doctest.h>

#include "stages/capture/capture_info.hpp"

namespace ada::structure {
namespace {

// With the cycles in which the matrix unit was busy, if any are given.
Cost cost_for(const TaskWork& work, double mac_cycles = 0) {
  return CostRule(work.type, family_of(work.type))
      .cost_of(work, {.calls = 1, .mac_cycles = mac_cycles}, capture::cube_rates);
}

double flops_for(std::string_view type, std::string_view inputs, std::string_view outputs,
                 std::string_view formats = "") {
  return cost_for({.type = type, .input_shapes = inputs, .input_formats = formats, .output_shapes = outputs})
      .flops.value_or(-1);
}

constexpr double one_matmul = 2.0 * 32 * 64 * 128;

TEST_CASE("a matmul does the same work in any layout") {
  CHECK(flops_for("MatMulV3", "32,64;64,128", "32,128") == one_matmul);
  CHECK(flops_for("MatMulV2", "64,32;128,64;128", "32,128") == one_matmul);
  CHECK(flops_for("MatMulV2", "32,64;4,8,16,16", "32,128", "ND;FRACTAL_NZ") == one_matmul);
  CHECK(flops_for("BatchMatMulV2", "6,32,64;6,64,128", "6,32,128") == 6 * one_matmul);
  CHECK(flops_for("BatchMatMulV2", "6,32,64;64,128", "6,32,128") == 6 * one_matmul);
  CHECK(flops_for("BatchMatMulV2", "2,3,32,64;3,64,128", "2,3,32,128") == 6 * one_matmul);
  CHECK(flops_for("TransposeBatchMatMul", "6,32,64;6,64,128", "32,6,128") == 6 * one_matmul);
  CHECK(flops_for("WeightQuantBatchMatmulV2", "32,64;64,16;128", "32,128") == one_matmul);
  CHECK(flops_for("AllGatherMatmul", "8,64;64,128", "32,128;32,64") == one_matmul);
  CHECK(flops_for("MatmulReduceScatter", "32,64;64,128", "8,128") == one_matmul);
}

TEST_CASE("a matmul of another name counts if its shapes are plain") {
  CHECK(flops_for("ampere_sgemm_32x128_tn", "32,64;64,128", "32,128") == one_matmul);
  CHECK(flops_for("nvjet_tst_64x64", "6,32,64;6,64,128", "6,32,128") == 6 * one_matmul);
  CHECK(flops_for("FFN", "32,64;64,128;128,64", "32,64") == -1);
}

TEST_CASE("a convolution counts unless padding hides its channels") {
  CHECK(flops_for("Conv2D", "2,16,8,8;32,16,3,3", "2,32,8,8", "NCHW;NCHW") == 2.0 * 2 * 32 * 64 * 16 * 9);
  CHECK(flops_for("Conv2D", "2,1,8,8,16;9,2,16,16", "2,2,8,8,16", "NC1HWC0;FRACTAL_Z") == -1);
}

TEST_CASE("shapes that make no sense give no figure") {
  for (const std::string_view shapes :
       {"", ";", "32;64", "0,64;64,128", "-1,64;64,128", "x,y;z", "99999999999,99999999999;2,2"}) {
    CAPTURE(shapes);
    for (const std::string_view type :
         {"MatMul", "Conv2D", "Conv2DBackpropInput", "FlashAttentionScore", "QuantMatmul"})
      CHECK(flops_for(type, shapes, "32,128") == -1);
  }
}

TEST_CASE("the counters tell whether a masked attention is causal") {
  TaskWork work{.type = "FlashAttentionScore",
                .input_shapes = "1024,1,512;1024,1,256;1024,1,256;;;;2048,2048",
                .input_types = "DT_BF16;DT_BF16;DT_BF16;DT_BF16;UINT8;DT_BF16;BOOL",
                .output_shapes = "1,4,1024,8;1,4,1024,8;;1024,1,512"};
  constexpr double full = 4.0 * 1024 * 1024 * 512;
  CHECK_FALSE(cost_for(work).flops);
  CHECK(cost_for(work, full / 8000).flops == full);
  CHECK(cost_for(work, full / 14500).flops == full / 2);
  CHECK_FALSE(cost_for(work, full / 40000).flops);  // a sliding window
  work.input_shapes = "1024,1,512;1024,1,256;1024,1,256;;;;";
  CHECK(cost_for(work).flops == full);
  work.type = "FusedInferAttentionScore";
  CHECK_FALSE(cost_for(work).flops);
  CHECK_FALSE(cost_for(work).bytes);
}

TEST_CASE("an MoE's rows count only if the counters show that they are all tokens") {
  const TaskWork work{.type = "GroupedMatmul",
                      .input_shapes = "768,2048;16,2048,1536",
                      .input_types = "DT_BF16;DT_BF16",
                      .output_shapes = "768,1536",
                      .output_types = "DT_BF16"};
  constexpr double all_rows = 2.0 * 768 * 2048 * 1536;
  CHECK_FALSE(cost_for(work).flops);
  CHECK_FALSE(cost_for(work, all_rows / 16000).flops);
  CHECK(cost_for(work, all_rows / 7900).flops == all_rows);
  CHECK_FALSE(cost_for(work).bytes);
}

TEST_CASE("bytes are those of tensors that are touched whole") {
  TaskWork work{.type = "Cast",
                .input_shapes = "10,100",
                .input_types = "DT_BF16",
                .output_shapes = "10,100",
                .output_types = "FLOAT"};
  CHECK(cost_for(work).bytes == 6000);
  work.type = "GatherV2";
  CHECK_FALSE(cost_for(work).bytes);
}

}  // namespace
}  // namespace ada::structure
