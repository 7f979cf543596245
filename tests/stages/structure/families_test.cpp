#include "stages/structure/families.hpp"

#include <doctest/doctest.h>

#include <initializer_list>

namespace ada::structure {
namespace {

void check_family(Family family, std::initializer_list<std::string_view> types) {
  for (const std::string_view type : types) {
    CAPTURE(type);
    CHECK(name_of(family_of(type)) == name_of(family));
  }
}

TEST_CASE("a kernel's family follows from its type, on any vendor's card") {
  check_family(Family::matmul,
               {"MatMulV3", "GroupedMatmul", "QuantBatchMatmulV3", "Conv2DBackpropFilter", "Conv2D1",
                "aclnnAddmm_MatMulCommon_MatMulV2", "ampere_sgemm_32x128_nt", "Cijk_Alik_Bljk_BBS_BH",
                "cutlass::Kernel2", "nvjet_tst_128x64", "cudnn::detail::dgrad_engine", "wgrad_alg0_engine"});
  check_family(Family::attention, {"FlashAttentionScore", "FlashAttentionScoreGrad", "PagedAttention",
                                   "FusedInferAttentionScore", "pytorch_flash::flash_fwd_kernel", "attn_fwd",
                                   "sage_fwd", "RecurrentKda", "SparseAttnSharedkv"});
  check_family(Family::norm,
               {"RmsNorm", "AddRmsNorm", "LayerNormV3", "cudnn::bn_fw_tr_1C11_kernel_NCHW",
                "at::native::cuComputeGradGammaBeta", "at::native::ComputeFusedParamsCUDAKernel"});
  check_family(Family::elementwise,
               {"Add", "Muls", "SwiGlu", "RotaryPositionEmbedding", "ApplyAdamWV2", "RealDiv", "AttnResFwd",
                "HcPre", "at::native::vectorized_elementwise_kernel"});
  check_family(Family::reduce, {"ReduceMean", "SoftmaxV2", "LpNormV2", "at::native::reduce_kernel"});
  check_family(Family::move, {"Cast", "GatherV2", "trans_TransData_12", "aclnnMm_MatMulCommon_MemSet",
                              "vllm::reshape_and_cache_flash_kernel", "at::native::CatArrayBatchedCopy"});
  check_family(Family::routing, {"MoeGatingTopKSoftmax", "MoeInitRoutingV3", "MoeTokenUnpermute"});
  check_family(Family::exchange,
               {"MoeDistributeDispatchV2", "MoeDistributeCombineV2", "DispatchFFNCombine",
                "DispatchGmmCombineDecode", "MatmulAllReduce", "AllGatherMatmul", "MatmulReduceScatter",
                "GroupedMatMulAlltoAllv", "CamMoeDispatchNormal", "MoeLowLatencyCombineV2", "FusedDeepMoe",
                "dpsk::ep::internode::combine", "flashinfer::allreduce_fusion_kernel_oneshot_lamport"});
  check_family(Family::communication,
               {"hcom_allReduce_", "allreduceAivKernel", "ncclKernel_AllReduce_RING_LL_Sum_float",
                "vllm::cross_device_reduce_1stage", "multimem_all_reduce_kernel"});
  check_family(Family::sampling, {"ArgMaxV2", "ApplyTopKTopPWithSorted"});
  check_family(Family::other, {"", "MyOwnKernel"});
}

}  // namespace
}  // namespace ada::structure
