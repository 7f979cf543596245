#include "stages/structure/fusable_runs.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "stages/structure/families.hpp"
#include "stages/structure/name_rules.hpp"

namespace ada::structure {
namespace {

constexpr auto fusions = std::to_array<Fusion>({
    {"rms_norm", "RMSNorm", "use torch_npu.npu_rms_norm",
     "Cast? (Pows|Pow|Square) MemSet? ReduceMean (Add|Adds) Rsqrt Cast? Mul (Cast{0,2} Mul)?"},
    {"rotary", "rotary embedding", "use torch_npu.npu_rotary_mul",
     "Mul? (Slice|StridedSlice|AsStrided|Transpose){0,4} Neg (Slice|StridedSlice|AsStrided|Transpose){0,4} "
     "Concat Cast? Mul Add"},
    {"swiglu", "SwiGLU", "join the gate and up projections, and use torch_npu.npu_swiglu",
     "(Swish|Silu) (MatMul|Slice|StridedSlice|AsStrided)? Mul", true},
    {"attention", "attention", "use torch_npu.npu_fusion_attention, or scaled_dot_product_attention",
     "BatchMatMul .{0,8} (Softmax|ScaledMaskedSoftmax) .{0,6} BatchMatMul"},
    {"cross_entropy", "the cross entropy",
     "use torch_npu.npu_cross_entropy_loss if this rank has the whole vocabulary",
     "Cast? (ArgMaxWithValue|ReduceMax) .{0,4} Sub .{0,20} Exp .{0,2} ReduceSum .{0,3} Log (.{0,2} RealDiv)?"
     "| Cast? LogSoftmax .{0,3} NLLLoss"},
});

// The types that the patterns name get the letters from the first on, but for the matmuls, which a dot leaves
// out.
constexpr char first_letter = '\x80';
constexpr char unnamed_letter = '_';
constexpr char matmul_letter = '\n';
constexpr char batch_matmul_letter = '\r';

bool is_word_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

// ConcatD and ReduceSumD are Concat and ReduceSum with constant arguments.
std::string type_stem(std::string_view type) {
  return folded_name(type.substr(0, type.size() - (type.ends_with('D') ? 1 : 0)));
}

}  // namespace

FusionMatcher::FusionMatcher() {
  for (const Fusion& fusion : fusions) {
    std::string pattern;
    for (std::string_view rest = fusion.pattern; !rest.empty();) {
      const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_letter));
      if (!word.empty() && !word.ends_with("MatMul") && std::ranges::count(types_, type_stem(word)) == 0)
        types_.push_back(type_stem(word));
      if (!word.empty()) {
        pattern += letter_of(word);
      } else if (rest.front() == '.') {
        pattern += {'[', '^', matmul_letter, batch_matmul_letter, ']'};
      } else if (rest.front() != ' ') {
        pattern += rest.front();
      }
      rest.remove_prefix(std::max<std::size_t>(1, word.size()));
    }
    regexes_.push_back(std::make_unique<RE2>(pattern, RE2::Latin1));
  }
}

FusionMatcher::~FusionMatcher() = default;

char FusionMatcher::letter_of(std::string_view type) const {
  const std::string stem = type_stem(plain_type(type));
  if (stem == "batchmatmul") return batch_matmul_letter;
  if (const auto known = std::ranges::find(types_, stem); known != types_.end())
    return static_cast<char>(first_letter + (known - types_.begin()));
  return family_of(type) == Family::matmul ? matmul_letter : unnamed_letter;
}

std::vector<FusionMatch> FusionMatcher::find(std::string_view letters) const {
  std::vector<FusionMatch> matches;
  for (std::size_t i = 0; i < fusions.size(); ++i) {
    re2::StringPiece match;
    for (std::size_t from = 0;
         regexes_[i]->Match(letters, from, letters.size(), RE2::UNANCHORED, &match, 1);) {
      const auto first = static_cast<std::size_t>(match.data() - letters.data());
      matches.push_back({&fusions[i], first, match.size()});
      from = first + match.size();
    }
  }
  return matches;
}

}  // namespace ada::structure
