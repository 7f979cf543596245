#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "stages/structure/fusable_runs.hpp"
#include "tests/stages/structure/model_simulator.hpp"
#include "tests/support/files.hpp"

namespace ada::test {
namespace {

std::string times_over(int count, const std::string& types) {
  std::string all;
  while (count-- > 0) all += types;
  return all;
}

// Each type is followed by a space. One that ends in ! takes ten times as long.
std::shared_ptr<const structure::Structure> structure_of_types(
    const std::string& types, structure::IterationContents* first = nullptr) {
  std::vector<MadeKernel> kernels;
  for (const std::string& type : split(types, ' ')) {
    kernels.push_back(
        {.type = type.substr(0, type.find('!')), .duration = (type.ends_with('!') ? 100 : 10) * microsecond});
  }
  return structure_of(kernels, first);
}

// "3+1 of 12": whole and partial iterations, and layers.
std::string counts_in(const std::string& types) {
  const auto found = structure_of_types(types);
  return (found->basis == structure::Basis::none
              ? "none"
              : std::to_string(found->iterations->size()) + '+' + std::to_string(found->partial)) +
         " of " + (found->layers ? std::to_string(*found->layers) : "?");
}

std::string plain_layer() { return "RmsNorm MatMul PagedAttention MatMul RmsNorm MatMul SwiGlu MatMul "; }
std::string plain_pass(int layers) {
  return "GatherV2 " + times_over(layers, plain_layer()) + "RmsNorm MatMul ArgMaxV2 ";
}
std::string plain_backward(int layers) {
  return times_over(
      layers, "MatMul SwiGluGrad MatMul RmsNormGrad MatMul FlashAttentionScoreGrad MatMul RmsNormGrad ");
}

TEST_CASE("passes are found in captures of any length") {
  CHECK(counts_in(plain_pass(12)) == "1+0 of 12");
  CHECK(counts_in(times_over(2, plain_pass(2))) == "2+0 of 2");
  CHECK(counts_in(times_over(3, plain_pass(12))) == "3+0 of 12");
  CHECK(counts_in(plain_pass(12).substr(200) + plain_pass(12) +
                  plain_pass(12).substr(0, 9 + 5 * plain_layer().size())) == "1+2 of 12");
}

TEST_CASE("layers are not taken for iterations") {
  CHECK(counts_in(times_over(24, plain_layer())) == "none of ?");
  CHECK(counts_in(times_over(9, plain_layer()) + "RmsNorm MatMul ArgMaxV2 GatherV2 " +
                  times_over(11, plain_layer())) == "none of ?");
  CHECK(counts_in(times_over(50, "MatMul ")) == "none of ?");
  CHECK(counts_in("Conv2D " + times_over(24, "LayerNorm MatMul Gelu MatMul Add ") + "ReduceMean ") ==
        "none of ?");
}

TEST_CASE("micro-batches are not taken for iterations") {
  const std::string micro_batch =
      "GatherV2 " + times_over(4, plain_layer()) + "MatMul NLLLoss " + plain_backward(4);
  CHECK(counts_in(times_over(5, micro_batch)) == "none of 4");
  CHECK(counts_in(times_over(2, micro_batch) + "ApplyAdamW ") == "1+0 of 4");
  CHECK(counts_in(micro_batch + times_over(2, "ApplyAdamW " + times_over(3, micro_batch)) + "ApplyAdamW ") ==
        "2+1 of 4");
}

TEST_CASE("a first step that may or may not be whole gives no count") {
  const std::string step =
      times_over(20, "Conv2D Relu ") + times_over(20, "ReluGrad MatMul ") + "ApplyMomentum ";
  CHECK(counts_in(times_over(3, step)) == "3+0 of ?");
  CHECK(counts_in(times_over(3, step + "MatMul ")) == "none of ?");
}

TEST_CASE("a second model's passes are no iterations") {
  CHECK(counts_in(times_over(4, plain_pass(12) + times_over(3, plain_pass(1)))) == "4+0 of 12");
  CHECK(counts_in(times_over(4, times_over(4, plain_pass(6)) + plain_pass(12))) == "4+1 of 12");
  const std::string encoder =
      "Conv2D " + times_over(14, "LayerNorm MatMul FlashAttentionScore MatMul LayerNorm MatMul Gelu MatMul ");
  CHECK(counts_in(times_over(12, plain_pass(9)) + encoder + times_over(12, plain_pass(9))) == "24+0 of 9");
}

TEST_CASE("a model with neither embedding nor sampler is known by what runs once a pass") {
  CHECK(counts_in(times_over(5, "Cos Sin Conv2D " + times_over(10, plain_layer()) + "Sub ")) == "5+0 of 10");
  CHECK(counts_in(times_over(5, times_over(3, "MatMul Gelu ") + "MatMul ")) == "5+0 of ?");
}

TEST_CASE("layers are not counted where they may not have one attention each") {
  const std::string cross = "RmsNorm MatMul FlashAttentionScore MatMul ";
  CHECK(counts_in(times_over(3, "GatherV2 " + times_over(6, cross + plain_layer()) + "ArgMaxV2 ")) ==
        "3+0 of ?");
  const std::string unknown = "RmsNorm MatMul MyMixer MatMul RmsNorm MatMul SwiGlu MatMul ";
  CHECK(counts_in(times_over(3, "GatherV2 " + times_over(6, unknown + plain_layer()) + "ArgMaxV2 ")) ==
        "3+0 of ?");
}

TEST_CASE("a name that sounds like an attention counts only if the other kernels confirm it") {
  const std::string own = "RmsNorm MatMul MyAttn MatMul RmsNorm MatMul SwiGlu MatMul ";
  const auto passes = [](const std::string& layers) {
    return times_over(3, "GatherV2 " + layers + "MatMul ArgMaxV2 ");
  };
  CHECK(counts_in(passes(times_over(6, own))) == "3+0 of 6");
  CHECK(counts_in(passes(times_over(3, own + own + plain_layer()))) == "3+0 of 9");
  const std::string mixing = "MyAttnMix MatMul PagedAttention MatMul MyAttnMix MatMul SwiGlu MatMul ";
  CHECK(counts_in(passes(times_over(6, mixing))) == "3+0 of 6");
}

TEST_CASE("a pass whose attention has an unknown name is not lost without a word") {
  const std::string prompt = "RmsNorm MatMul MyMixer MatMul RmsNorm MatMul SwiGlu MatMul ";
  const std::string prefill = "GatherV2 " + times_over(12, prompt) + "RmsNorm MatMul ArgMaxV2 ";
  CHECK(counts_in(plain_pass(12) + prefill + times_over(3, plain_pass(12))) == "none of ?");
}

TEST_CASE("a lookup within a single pass does not start another") {
  for (const int before : {2, 15, 36}) {
    const std::string counts = counts_in("GatherV2 " + times_over(before, plain_layer()) + "GatherV2 " +
                                         times_over(40 - before, plain_layer()) + "MatMul ArgMaxV2 ");
    CAPTURE(counts);
    CHECK((counts == "1+0 of 40" || counts == "none of ?"));
  }
}

TEST_CASE("every layer of every pass is listed with its time") {
  const auto found = structure_of_types(times_over(
      2, "GatherV2 " + times_over(3, plain_layer()) + "MatMul NLLLoss " + plain_backward(3) + "ApplyAdamW "));
  std::string numbers;
  for (std::uint64_t i = 0; i < found->layer_times.size(); ++i) {
    const auto [start, end, number] = found->layer_times[i];
    numbers += std::to_string(number);
    CHECK(end - start == 80 * microsecond);
  }
  CHECK(numbers == "012210012210");
}

TEST_CASE("a small model beside a large one of unknown attention is not taken for the model") {
  const std::string unknown = "RmsNorm MatMul MyMixer MatMul RmsNorm MatMul SwiGlu MatMul ";
  const std::string encoder = "GatherV2 " + times_over(12, plain_layer()) + "ArgMaxV2 ";
  CHECK(counts_in(encoder + times_over(57, unknown)) == "none of ?");
  CHECK(counts_in(times_over(3, encoder + times_over(57, unknown))) == "3+0 of ?");
  CHECK(counts_in(times_over(3, encoder + times_over(2, unknown))) == "3+0 of 12");
}

TEST_CASE("an image decoder's one attention is not taken for the last layer") {
  const std::string denoiser = "GatherV2 " + times_over(19, plain_layer());
  const std::string decoder = "Conv2D GroupNorm MatMul FlashAttentionScore MatMul Conv2D ";
  CHECK(counts_in(times_over(3, denoiser + decoder)) == "none of ?");
  const std::string linear = "RmsNorm MatMul RecurrentGatedDeltaRule MatMul RmsNorm MatMul SwiGlu MatMul ";
  const std::string hybrid = times_over(2, times_over(7, linear) + plain_layer());
  CHECK(counts_in(times_over(3, "GatherV2 " + hybrid + "ArgMaxV2 ")) == "3+0 of 16");
}

TEST_CASE("the median layer, the layers that stand out, and what lies around them") {
  structure::IterationContents first;
  const std::string slow = "RmsNorm MatMul PagedAttention! MatMul RmsNorm MatMul SwiGlu MatMul ";
  const auto found =
      structure_of_types(times_over(3, "GatherV2 " + times_over(2, plain_layer()) + slow +
                                           times_over(3, plain_layer()) + "RmsNorm MatMul! Cast ArgMaxV2 "),
                         &first);
  std::string layer;
  for (const structure::LayerKernel& kernel : found->layer) {
    layer += kernel.type + ' ';
    CHECK(kernel.median == 10 * microsecond);
  }
  CHECK(layer == plain_layer());
  CHECK(found->slow_layers.numbers == std::vector<std::int64_t>{2});
  std::string parts;
  for (const auto& [name, count, total] : first.parts)
    parts += std::string(name) + ' ' + std::to_string(total / microsecond) + ", ";
  CHECK(parts == "layers 570, LM head 110, sampling 20, embedding 10, ");
}

TEST_CASE("runs of kernels that a fused op replaces are found by their types") {
  const structure::FusionMatcher matcher;
  const auto runs_in = [&](const std::string& types) {
    std::string letters;
    for (const std::string& type : split(types, ' ')) letters += matcher.letter_of(type);
    std::string found;
    for (const auto& [fusion, first, count] : matcher.find(letters))
      found += std::string(fusion->key) + ' ' + std::to_string(first) + '+' + std::to_string(count) + ' ';
    return found;
  };
  CHECK(runs_in("Cast Pows ReduceMeanD Add Rsqrt Mul Cast Mul MatMulV2 Swish MatMulV3 Mul Exp ") ==
        "rms_norm 0+8 swiglu 9+3 ");
  CHECK(runs_in("BatchMatMulV2 Muls SoftmaxV2 BatchMatMulV2 ") == "attention 0+4 ");
  CHECK(runs_in("BatchMatMulV2 MatMulV2 SoftmaxV2 BatchMatMulV2 ").empty());
}

}  // namespace
}  // namespace ada::test
