#include "stages/diff/op_aliases.hpp"

#include <algorithm>
#include <array>

namespace ada {
namespace {

struct OpAlias {
  std::string_view name;
  std::string_view beginnings;  // of the ops' names, separated by spaces
};

// The first line that matches decides. An op's backward, which has one of the words below, gets its own row.
constexpr auto op_aliases = std::to_array<OpAlias>({
    {"attention",
     "aten::scaled_dot_product_attention aten::_scaled_dot_product_ aten::_flash_attention_ "
     "aten::_efficient_attention_ "
     "aten::_cudnn_attention_ flash_attn:: flash_attn_3:: _vllm_fa2_C:: _vllm_fa3_C:: "
     "xformers::efficient_attention_ "
     "xformers_flash:: vllm::unified_attention vllm::unified_ascend_attention _C::paged_attention "
     "npu::npu_fusion_attention npu::npu_prompt_flash_attention npu::npu_incre_flash_attention "
     "npu::npu_fused_infer_attention_score atb::_npu_flash_attention atb::_npu_paged_attention"},
    {"add and RMSNorm", "_C::fused_add_rms_norm sgl_kernel::fused_add_rmsnorm npu::npu_add_rms_norm"},
    {"RMSNorm", "aten::rms_norm aten::_fused_rms_norm _C::rms_norm sgl_kernel::rmsnorm npu::npu_rms_norm"},
    {"SwiGLU", "_C::silu_and_mul sgl_kernel::silu_and_mul npu::npu_swiglu"},
    {"rotary embedding",
     "_C::rotary_embedding sgl_kernel::apply_rope npu::npu_rotary_mul npu::npu_apply_rotary_pos_emb "
     "atb::_npu_rotary_embedding"},
    {"KV cache", "_C_cache_ops::reshape_and_cache atb::_npu_reshape_and_cache npu::npu_scatter_pa_kv_cache"},
    {"grouped matmul", "aten::_grouped_mm npu::npu_grouped_matmul"},
    {"linear", "aten::linear npu::npu_linear"},
    {"dropout", "aten::dropout aten::native_dropout npu::_npu_dropout"},
    {"cross entropy", "aten::cross_entropy_loss npu::npu_cross_entropy_loss"},
    {"AdamW", "aten::_fused_adamw npu::npu_apply_adam_w"},
});

}  // namespace

std::string common_name_of(std::string_view op) {
  const auto has_word = [op](std::string_view word) { return op.find(word) != std::string_view::npos; };
  for (const auto& [name, beginnings] : op_aliases) {
    for (std::string_view rest = beginnings; !rest.empty();) {
      const std::string_view beginning = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(rest.size(), beginning.size() + 1));
      if (!op.starts_with(beginning)) continue;
      return std::string(name) +
             (std::ranges::any_of(std::array{"backward", "_grad", "bwd"}, has_word) ? " backward" : "");
    }
  }
  return std::string(op);
}

}  // namespace ada
