#include "stages/diff/iteration_change.hpp"
#include "stages/structure/name_rules.hpp"

namespace ada {

std::string common_name_of(std::string_view op) {
  struct Alias {
    std::string_view name;
    std::string_view pattern;
  };
  static const structure::NameRules<Alias> aliases{
      {"attention",
       "^(aten::(scaleddotproduct|(flash|efficient|cudnn)attention)|flashattn3?::|vllmfa[23]c::|"
       "xformers(::efficientattention|flash::)|vllm::unified(ascend)?attention|c::pagedattention|"
       "npu::npu(fusion|promptflash|increflash|fusedinfer)attention|atb::npu(flash|paged)attention)"},
      {"add and RMSNorm", "^((c|sglkernel)::fused|npu::npu)addrmsnorm"},
      {"RMSNorm", "^(aten::(fused)?|c::|sglkernel::|npu::npu)rmsnorm"},
      {"SwiGLU", "^((c|sglkernel)::siluandmul|npu::npuswiglu)"},
      {"rotary embedding",
       "^((c::|atb::npu)rotaryembedding|sglkernel::applyrope|npu::npu(rotarymul|applyrotaryposemb))"},
      {"KV cache", "^((ccacheops::|atb::npu)reshapeandcache|npu::npuscatterpakvcache)"},
      {"grouped matmul", "^(aten::groupedmm|npu::npugroupedmatmul)"},
      {"linear", "^(aten::|npu::npu)linear"},
      {"dropout", "^(aten::(native)?|npu::npu)dropout"},
      {"cross entropy", "^(aten::|npu::npu)crossentropyloss"},
      {"AdamW", "^(aten::fused|npu::npuapply)adamw"},
  };
  static const RE2 backward("backward|_grad|bwd");
  const Alias* alias = aliases.find(op);
  if (alias == nullptr) return std::string(op);
  return std::string(alias->name) + (RE2::PartialMatch(op, backward) ? " backward" : "");
}

}  // namespace ada
