#include "grammars/gpu/names.hpp"

#include "grammars/gpu/matmul_operands.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {

TEST_CASE("a GPU kernel's type is its name without result, template arguments and parameters") {
  CHECK(gpu::kernel_type("void at::fill<4, f(A&)::{lambda(float)#1}, std::array<char*, 2ul> >(int, B<C>)") ==
        "at::fill");
  CHECK(gpu::kernel_type("void at::(anonymous namespace)::cat<float>(float*) [clone .kd]") == "at::cat");
  CHECK(gpu::kernel_type("std::enable_if<!(false), void>::type gemv::kernel<int>(int)") == "gemv::kernel");
  CHECK(gpu::kernel_type("triton_poi_fused_0") == "triton_poi_fused_0");
}

TEST_CASE("a Python function is the user's outside torch and Python's own modules") {
  for (const char* name :
       {"train.py(3): f", "vllm/v1/core.py(1): step", "/srv/json/a.py(1): f", "torchvision/a.py(1): f"})
    CHECK(gpu::is_user_function(name));
  for (const char* name : {"torch/nn/a.py(1): f", "json/decoder.py(1): f", "threading.py(1): run",
                           "<frozen os>(1): f", "nn.Module: A_0"})
    CHECK_FALSE(gpu::is_user_function(name));
}

TEST_CASE("a matmul's operands are its op's matrices, without a bias") {
  const auto added = gpu::matmul_operands("aten::addmm", "[[8], [2, 4], [4, 8], [], []]",
                                          R"(["float", "c10::BFloat16", "c10::BFloat16"])");
  CHECK(added->input_shapes == "2,4;4,8");
  CHECK(added->input_types == "DT_BF16;DT_BF16");
  CHECK(gpu::matmul_operands("aten::bmm", "[[3, 2, 4], [3, 4, 8]]", "")->output_shapes == "3,2,8");
  CHECK_FALSE(gpu::matmul_operands("aten::mm", "[[2, 4], [5, 8]]", ""));
  CHECK_FALSE(gpu::matmul_operands("aten::mm", "", ""));
}

}  // namespace ada::test
