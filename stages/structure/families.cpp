#include "stages/structure/families.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace ada::structure {
namespace {

// Words are separated by spaces. Each is looked for in the type, which is put in lower case and loses its
// underscores. ^ ties a word to the start of the type, and $ to its end or to a version there, such as V2.
struct FamilyRule {
  Family family;
  Landmark landmark;
  std::string_view words;
};

// The first line that matches decides, so a fused kernel comes before its parts.
constexpr auto family_rules = std::to_array<FamilyRule>({
    {Family::communication, Landmark::handover, "^hcomsend ^hcomreceive ^hcombatchsendrecv kernelsendrecv"},
    {Family::communication, Landmark::none, "^hcom ^hccl ^lccl ^nccl ^rccl ^msccl aicpukernel$ aivkernel$"},
    // torch.compile names a kernel after all the ops around it.
    {Family::elementwise, Landmark::none, "^tritonpoi"},
    {Family::reduce, Landmark::none, "^tritonred ^tritonper"},
    {Family::exchange, Landmark::none,
     "moedistributedispatch moedistributecombine dispatchffncombine dispatchgmmcombine allreduce allgather "
     "reducescatter alltoall crossdevicereduce quickreduce deepep:: internodell intranode::"},

    {Family::elementwise, Landmark::optimizer,
     "^adam applyadam fusedadam emaadam adamw adamfunctor applymomentum applykerasmomentum "
     "applygradientdescent applyrmsprop applyadagrad applyadadelta ^lambapply ^lambupdate ^sgd fusedsgd "
     "applycame"},
    {Family::move, Landmark::none, "gridsampl upsampl downsampl"},
    {Family::sampling, Landmark::sampling,
     "sampling sampler rejectionsample rejectiongreedy rejectionrandom topktopp toppsample topksample "
     "multinomial exponential ^argmax$ gumbel"},
    {Family::reduce, Landmark::sampling, "argmax"},

    {Family::move, Landmark::none,
     "reshapeandcache concatandcache storekvcache setkvbuffer scatterpakvcache pagedcacheload kvindices "
     "attentionmetadata attnmetadata mlametadata preparevarlen slotmapping"},
    {Family::attention, Landmark::backward,
     "attentionscoregrad attentiongrad attentionbackward flashbwd flashattnbwd fmhabwd attnbwd bwdkerneldk "
     "bwdkerneldq bwdpreprocess fmhacutlassb sdpabwd flashbprop chunkbwd deltarulebwd"},
    {Family::attention, Landmark::none,
     "reducesegments ll4mireduce attentionv2reduce splitkvcombine fwdcombine mlacombine mergeattnstates "
     "mergestates attentionupdate fwdkernelstage2 mlareduce lightningindexer mlaprolog mlapreprocess"},
    {Family::attention, Landmark::attention,
     "attention attn flashfwd fmha flashmla ringmla ^mla$ ^mlakernel mladecode mlaprefill aiter::mla "
     "aiter::pa sdpa batchdecodewith batchprefillwith fwdgroupedkernelstage1 fwdkernelstage1 ^fwdkernel$ "
     "^sagefwd deltarule selectivescan selectivestateupdate chunkscanfwd"},

    {Family::routing, Landmark::backward, "permutegrad routinggrad routingv2grad"},
    {Family::matmul, Landmark::none, "fusedmoekernel moegemm moemxgemm fmoe"},
    {Family::routing, Landmark::none,
     "^moe moegating moealign moesum moesort topksoftmax topkgating groupedtopk routing bitmatrix "
     "^topkforward finalizematmulscatter expandinputrows countandsortexpert"},

    {Family::norm, Landmark::backward,
     "normgrad normv3grad normbackward normbwd bnbw bntrainingupdategrad bntrainingreducegrad "
     "gammabetabackward gradgammabeta computeinternalgradients computebackwardfusedparams "
     "layernormxbackprop layernormbetagamma"},
    {Family::reduce, Landmark::none, "lpnorm foreachnorm splitkreduce reducewgrad"},
    {Family::norm, Landmark::none,
     "rmsnorm layernorm batchnorm groupnorm instancenorm deepnorm l2norm bnfw bntraining bninfer "
     "rowwisemoments computefusedparams"},

    {Family::matmul, Landmark::backward,
     "backpropinput backpropfilter dgradimplicit wgradimplicit dgradengine wgradalg igemmbwd igemmwrw "
     "convbwd"},
    {Family::move, Landmark::none, "nchwtonhwc nhwctonchw im2col im2d2col"},
    {Family::matmul, Landmark::none,
     "matmul gemm gemv ^cijk nvjet ^cutlass ^bmm marlin wvsplitk conv2d conv3d convolution convfwd scudnn "
     "fprop winograd ^ffn$ ^linear$ ^tritontem"},

    {Family::reduce, Landmark::backward,
     "softmaxgrad softmaxbackward warpbackward lossgrad lossbackward poolgrad poolbackward pool3dgrad "
     "entropygrad entropybackward"},
    {Family::reduce, Landmark::loss, "nllloss crossentropy mseloss"},
    {Family::reduce, Landmark::none, "logsoftmax"},
    {Family::reduce, Landmark::softmax, "softmax"},

    {Family::move, Landmark::backward, "embeddingdensegrad embeddingbackward slicegrad"},
    {Family::elementwise, Landmark::backward, "grad$ backward"},
    {Family::elementwise, Landmark::none, "rotary rope"},
    {Family::elementwise, Landmark::activation, "swiglu geglu gelu silu swish relu andmul"},
    {Family::elementwise, Landmark::update, "^foreach multitensorapply addcdiv"},
    {Family::move, Landmark::embedding, "embedding"},
    {Family::move, Landmark::lookup, "^gather$ indexselect vectorizedgather"},
    {Family::move, Landmark::none,
     "cast transpose transdata copy memcpy memset tensormove gather scatter concat catarray slice split "
     "^pack$ ^unpack$ ^tile asstrided ^index indexelementwise indexput permute ^pad ^repeat ^expand ^flip "
     "^reverse ^roll ^reshape contiguous"},
    {Family::reduce, Landmark::none,
     "reduce argmin topk sort cumsum cumprod scan pool nonzero unique histogram bincount"},
    {Family::elementwise, Landmark::none,
     "elementwise subtensorop sigmoid softplus quant dropout genbitmask ^add ^sub$ ^mul$ ^muls$ div$ ^pow "
     "^neg$ ^abs$ ^exp$ ^log$ ^log1p$ sqrt$ ^square ^reciprocal ^cos$ ^sin$ ^tanh ^erf ^sign$ ^floor ^ceil$ "
     "^round$ ^maximum$ ^minimum$ ^clip clamp equal$ ^less ^greater ^logical ^bitwise ^select ^maskedfill "
     "^fill ^zeroslike ^oneslike ^onehot ^range$ ^tril$ ^triu$ ^isfinite ^isnan ^isinf ^axpy ^lerp ^biasadd "
     "^assign ^inplaceadd ^elewise ^activation"},
});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view without_final_digits(std::string_view text) {
  while (!text.empty() && is_digit(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_version(std::string_view type) {
  const std::string_view stem = without_final_digits(type);
  return stem.size() < type.size() && stem.ends_with('v') ? stem.substr(0, stem.size() - 1) : type;
}

bool has_word(std::string_view type, std::string_view word) {
  const bool is_first = word.starts_with('^');
  const bool is_last = word.ends_with('$');
  word = word.substr(is_first ? 1 : 0, word.size() - (is_first ? 1 : 0) - (is_last ? 1 : 0));
  if (is_last) return is_first ? without_version(type) == word : without_version(type).ends_with(word);
  return is_first ? type.starts_with(word) : type.find(word) != std::string_view::npos;
}

bool has_any_word(std::string_view type, std::string_view words) {
  while (!words.empty()) {
    const std::size_t length = std::min(words.find(' '), words.size());
    if (has_word(type, words.substr(0, length))) return true;
    words.remove_prefix(std::min(length + 1, words.size()));
  }
  return false;
}

}  // namespace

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
  if (type.starts_with("aclnnEmbedding_Gather")) return {Family::move, Landmark::embedding};
  std::string folded;
  for (const char letter : plain_type(type)) {
    if (letter != '_') folded += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  for (const FamilyRule& rule : family_rules) {
    if (has_any_word(folded, rule.words)) return {rule.family, rule.landmark};
  }
  return {};
}

}  // namespace ada::structure
