#include "stages/structure/families.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cctype>
#include <string>

#include "core/text/hash.hpp"
#include "stages/model/find_or_add.hpp"
#include "stages/structure/name_rules.hpp"

namespace ada::structure {
namespace {

struct FamilyRule {
  Family family;
  KernelRole role;
  std::string_view pattern;
};

// The names come from CANN's ops-nn, ops-transformer and ops-math, from vllm-ascend and sgl-kernel-npu, and
// from traces of PyTorch, vLLM and SGLang on GPUs. A fused kernel comes before its parts.
const NameRules<FamilyRule>& family_rules() {
  static const NameRules<FamilyRule> rules{
      {Family::communication, KernelRole::send_receive, "^hcom(send|receive|batchsendrecv)|kernelsendrecv"},
      {Family::communication, KernelRole::none,
       "^(hcom|[hlnr]ccl|msccl)|(aicpu|aiv)kernel$|crossdevicereduce|quickreduce|"
       "(multimem|oneshot|twoshot)(allreduce|allgather|reducescatter)(kernel)?(inplace)?$"},
      // torch.compile names a kernel after all the ops around it.
      {Family::elementwise, KernelRole::none, "^tritonpoi"},
      {Family::reduce, KernelRole::none, "^triton(red|per)"},
      {Family::exchange, KernelRole::none,
       "allreduce|allgather|reducescatter|alltoall|distributebarrier|"
       "moe(distribute|lowlatency)?(dispatch|combine)(normal|a2|addrmsnorm|$)|dispatch(ffn|gmm)combine|"
       "^dispatchnormal|^notifydispatch|fuseddeepmoe|deepep::|(inter|intra)node(ll)?::"},

      {Family::elementwise, KernelRole::optimizer,
       "^(adam|sgd|lamb(apply|update|next)|larsv2)|fused(adam|sgd)|emaadam|adamw|adamfunctor|"
       "apply(ada[dgm]|came|centeredrms|ftrl|gradientdescent|(keras)?momentum|powersign|proximal|rmsprop)"},
      {Family::move, KernelRole::none, "(grid|up|down)sampl"},
      {Family::sampling, KernelRole::sampling,
       "sampling|sampler|rejection|topktopp|top[kp]sample|samplerecovered|multinomial|exponential|^argmax$|"
       "gumbel|verifytree|treetargetonly"},
      {Family::sampling, KernelRole::none,
       "penalties|^temperaturekernel|^minpkernel|badwords|(grammar|token)bitmask"},
      {Family::reduce, KernelRole::none, "pool.*argmax"},
      {Family::reduce, KernelRole::sampling, "argmax"},

      {Family::move, KernelRole::none,
       "(reshape|concat)andcache|storekv|setkvbuffer|scatterpa|pagedcacheload|kvindices|kvblocks|slotmapping|"
       "metadata|preparevarlen|cachelocassign|assigncache|allocextend|movecache|^k2qcsr"},
      {Family::elementwise, KernelRole::none, "^attnres|^m?hc(pre|post)"},  // they mix a layer's residuals
      {Family::attention, KernelRole::backward,
       "(attention|attn|nsacompress).*(grad|backward|bwd)|(flash|fmha|sdpa|chunk|deltarule)bwd|"
       "bwdkerneld[kq]|bwdpreprocess|fmhacutlassb|flashbprop"},
      // These prepare an attention, or merge its parts.
      {Family::attention, KernelRole::none,
       "reducesegments|(ll4mi|attentionv2|mla)reduce|(splitkv|fwd|mla)combine|merge.*(states|attnout)|"
       "attentionupdate|fwdkernelstage2|indexer|indexscore|mlapr(olog|eprocess)|compressor|compressepilog|"
       "^nsacompress(withcache)?$|sparseblockestimate|causalconv1d|gdngating|kdagate|scaleddotkkt|solvetril|"
       "^triinv|merge16x16|recomputewu|chunk(gla)?fwd(kernel)?o"},
      {Family::attention, KernelRole::attention,
       "(flash|infer|paged|unified|sparse|laser|selected|compress)attention|attentionsinks|sparseattn|"
       "flash(attn)?fwd|^attnfwd|^sagefwd|fmha|sdpa|(flash|ring|paged|aiter::)mla|^mla(kernel|$)|aiter::pa|"
       "mla(decode|prefill)|batch(decode|prefill)with|pagedgqa|gqa(share)?sparse|^fwdkernel$|"
       "fwd(grouped)?kernelstage1|deltarule|(recurrent|chunk)kda|kdatargetverify|selective(scan|stateupdate)|"
       "chunkscanfwd"},
      {Family::attention, KernelRole::maybe_attention, "attention|attn"},

      {Family::routing, KernelRole::backward, "(permute|routing).*grad$"},
      {Family::matmul, KernelRole::none,
       "fusedmoekernel|moe(mx)?gemm|fmoe|moegroupedmatmul|matmulfinalizerouting"},
      {Family::routing, KernelRole::routing,
       "^moe|moe::dev|moe(gating|align|sum|sort)|topk(softmax|gating)|groupedtopk|routing|bitmatrix|^"
       "topkforward|"
       "finalizematmulscatter|expandinputrows|countandsortexpert|dispatchlayout"},

      {Family::norm, KernelRole::backward,
       "norm(alization|v3|swish)?(grad|backward|bwd)|bnbw|lnbwd|bntraining(update|reduce)grad|"
       "gammabetabackward|"
       "gradgammabeta|computeinternalgradients|computebackwardfusedparams|layernorm(xbackprop|betagamma)"},
      {Family::reduce, KernelRole::none, "lpnorm|foreachnorm|splitkreduce|reducewgrad"},
      {Family::norm, KernelRole::none,
       "(rms|layer|batch|group|instance|deep|qk|l2)norm|bn(fw|training|infer)|lnfwd|rowwisemoments|"
       "computefusedparams"},

      {Family::matmul, KernelRole::backward,
       "backprop(input|filter)|[dw]gradimplicit|dgradengine|wgradalg|igemm(bwd|wrw)|convbwd"},
      {Family::move, KernelRole::none, "nchwtonhwc|nhwctonchw|im2col|im2d2col|col2im"},
      {Family::matmul, KernelRole::none,
       "matmul|gem[mv]|^[bs]gmv|^cijk|nvjet|^cutlass(::(device)?kernel|\\d)|^catlass|^bmm|marlin|wvsplitk|"
       "conv([23]d|olution|fwd|transpose)|scudnn|fprop|winograd|^ffn$|^linear($|persistent)|fusedlinear|"
       "^tritontem"},

      {Family::reduce, KernelRole::backward,
       "(softmax|loss|pool(ing|3d)?|entropy)(grad|backward)|warpbackward|updategradinput"},
      {Family::reduce, KernelRole::loss,
       "crossentropy|nllcriterion|(nll|mse|ctc|l1|huber|hinge|margin|focal)loss"},
      {Family::reduce, KernelRole::none, "logsoftmax"},
      {Family::reduce, KernelRole::softmax, "softmax"},

      {Family::move, KernelRole::backward, "embedding(densegrad|backward)|slicegrad"},
      {Family::elementwise, KernelRole::backward, "grad$|backward"},
      {Family::elementwise, KernelRole::none, "rotary|rope"},
      {Family::elementwise, KernelRole::activation,
       "(swi|ge|situ|^)glu|gelu|silu|swish|relu|andmul|situ.*quant|^mish"},
      {Family::elementwise, KernelRole::update, "^foreach|multitensorapply|addcdiv"},
      {Family::move, KernelRole::embedding, "embedding"},
      {Family::move, KernelRole::lookup, "^gather$|indexselect|vectorizedgather"},
      {Family::move, KernelRole::none,
       "cast|transpose|transdata|copy|memcpy|memset|tensormove|gather|scatter|concat|catarray|chunkcat|slice|"
       "split|asstrided|index(elementwise|func|put|add|fill)|linearindex|permute|contiguous|tospace|^spaceto|"
       "^(un)?pack$|^(tile|index|repeat|expand|flip|reverse|roll|reshape|diag|resize)|"
       "^(circular|mirror|reflection)?pad"},
      {Family::reduce, KernelRole::none,
       "reduce|argmin|topk|sort|cum(sum|prod|min|max)|scan|pool|nonzero|unique|histogram|bincount|segment|"
       "median|kthvalue|squaresum|^meankernel"},
      {Family::elementwise, KernelRole::none,
       "elementwise|subtensorop|sigmoid|softplus|quant|dropout|genbitmask|random|stateless|bernoulli|clamp|"
       "(div|sqrt|equal|mod|shift)$|^(sub|muls?|neg|abs|exp|expm1|log|log1p|a?(cos|sin|tan)h?|sign|ceil|"
       "round)$|"
       "^([cs]?elu|maximum|minimum|a?range|tri[lu]+|eye|invert)$|^is(finite|nan|inf|close|neginf|posinf)|"
       "^(add|pow|square|reciprocal|erf|floor|trunc|clip|less|greater|logical|bitwise|select|masked|fill|"
       "hard)|"
       "^(zeroslike|oneslike|onehot|axpy|lerp|biasadd|assign|inplace|ele?t?wise|activation|fusedmul|muls?add)"
       "|"
       "^(modulate|nantonum|linspace|threshold)"},
  };
  return rules;
}

}  // namespace

std::string folded_name(std::string_view name) {
  std::string folded;
  for (const char letter : name) {
    if (letter != '_') folded += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  const std::size_t last_letter = folded.find_last_not_of("0123456789");
  if (last_letter < folded.size() - 1 && folded[last_letter] == 'v') folded.erase(last_letter);
  return folded;
}

std::string_view plain_type(std::string_view type) {
  if (type.starts_with("trans_")) {
    type.remove_prefix(type.find('_') + 1);
    return type.substr(0, type.find('_'));
  }
  if (type.ends_with("_MemSet") || (type.starts_with("aclnn") && !type.ends_with('_'))) {
    return type.substr(type.rfind('_') + 1);
  }
  return type;
}

KernelClass class_of(std::string_view type) {
  // The rules are slow, and many kernels share a type.
  constexpr std::size_t most_remembered = 16 << 10;
  thread_local boost::unordered_flat_map<std::uint64_t, KernelClass> known;  // by a hash of the type
  if (known.size() == most_remembered) known.clear();
  return find_or_add(known, hash_of(type), [type] {
    if (type.starts_with("aclnnEmbedding_Gather")) return KernelClass{Family::move, KernelRole::embedding};
    const FamilyRule* rule = family_rules().find(plain_type(type));
    return rule == nullptr ? KernelClass() : KernelClass{rule->family, rule->role};
  });
}

}  // namespace ada::structure
