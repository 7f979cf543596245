#include "tests/stages/structure/model_simulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <string_view>
#include <utility>

namespace ada::test {
namespace {

constexpr std::int64_t hidden = 1024;
constexpr std::int64_t vocabulary = 151936;

// The series of kernels follow real captures: vLLM on an NPU, Transformers' eager code, and Megatron.
class RunSimulator {
 public:
  explicit RunSimulator(std::uint32_t seed) : random_(seed) {}

  SimulatedRun result() && {
    trains_ ? train() : serve();
    // Half of the edges are clean, and the others lie anywhere in the outermost iterations.
    const auto anywhere = [this](const Extent& extent) { return between(extent.first, extent.end); };
    const std::int64_t from = one_in(2) ? 0 : anywhere(extents_.front());
    const std::int64_t to = one_in(2) ? std::ssize(kernels_) : anywhere(extents_.back());
    SimulatedRun run{
        .description = fmt::format(
            "trains {}, layers {}, style {}, eager {}, shapes {}, draft {}x{}, stage {}, recompute {}",
            trains_, layers_, static_cast<int>(style_), is_spelt_out_, has_shapes_, drafts_, draft_layers_,
            stage_, recomputes_),
        .kernels = {kernels_.begin() + from, kernels_.begin() + to},
        .layers = layers_};
    for (const Extent& extent : extents_) {
      if (extent.first >= from && extent.end <= to)
        run.whole.push_back({.tokens = extent.tokens, .kind = extent.kind});
    }
    return run;
  }

 private:
  enum class Style : std::uint8_t { dense, moe, dense_then_moe, moe_by_turns, linear_attention };

  // From an iteration's first kernel of the model to its sampler's or optimizer's last.
  struct Extent {
    std::int64_t first;
    std::int64_t end;
    IterationKind kind;
    std::int64_t tokens;
  };

  // The standard's distributions differ between libraries.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool one_in(std::int64_t chances) { return between(1, chances) == 1; }

  void add(std::string_view type, std::string inputs = "", std::string outputs = "") {
    if (has_side_stream_ && one_in(40))
      kernels_.push_back({.type = one_in(2) ? "GatherV2" : "DSARandomUniform", .stream = 9});
    if (trains_ && one_in(60)) kernels_.push_back({.type = "hcom_reduceScatter_", .stream = 8});
    kernels_.push_back({std::string(type), has_shapes_ ? std::move(inputs) : "",
                        has_shapes_ ? std::move(outputs) : "",
                        std::exchange(pause_, 0) + between(0, is_replayed_ ? 1 : 40) * microsecond,
                        between(5, 30) * microsecond, is_replayed_ ? 2 : 1, is_replayed_});
  }
  void add_all(std::initializer_list<std::string_view> types) {
    for (const std::string_view type : types) add(type);
  }
  void matmul(std::int64_t rows, std::int64_t inner, std::int64_t columns) {
    add(rows > 256 ? "MatMulV3" : "MatMulV2", fmt::format("{},{};{},{}", rows, inner, columns, inner),
        fmt::format("{},{}", rows, columns));
  }
  void norm(bool is_first = false) {
    if (is_spelt_out_) {
      add_all({"Cast", "Pows", "ReduceMean", "Add", "Rsqrt", "Mul", "Cast", "Mul"});
      return;
    }
    add(is_first ? "RmsNorm" : "AddRmsNorm");
  }

  void attention(std::int64_t layer) {
    if (style_ == Style::linear_attention && layer % 4 != 3) {
      matmul(tokens_, hidden, 6 * hidden);
      add_all({"CausalConv1d",
               kind_ == IterationKind::decode ? "RecurrentGatedDeltaRule" : "ChunkGatedDeltaRule",
               "LayerNormV3"});
      return;
    }
    matmul(tokens_, hidden, 3 * hidden);
    if (gathers_angles_) add("GatherV2", "32768,128;1");
    if (has_softmax_) {
      add_all({"Transpose", "BatchMatMulV2", "Muls", "Add", "SoftmaxV2", "Cast", "BatchMatMulV2"});
      return;
    }
    if (trains_ || is_spelt_out_) {
      add_all({"RotaryPositionEmbedding", "FlashAttentionScore"});
      return;
    }
    add_all({"ApplyRotaryPosEmb", "ReshapeAndCacheNdKernel"});
    if (has_one_attention_) {
      add("FusedInferAttentionScore");
      return;
    }
    if (kind_ != IterationKind::decode) add("UnpadFlashAttentionBF16NdKernel");
    if (kind_ != IterationKind::prefill) add("PagedAttentionMaskNdKernel");
  }

  void layer(std::int64_t number, bool is_draft = false) {
    norm(number == 0);
    attention(is_draft ? 3 : number);
    matmul(tokens_, hidden, hidden);
    if (is_parallel_) add("hcom_allReduce_");
    norm();
    const bool is_dense = is_draft || style_ == Style::dense ||
                          (style_ == Style::dense_then_moe && number < dense_layers_) ||
                          (style_ == Style::moe_by_turns && number % 2 == 0);
    if (!is_dense) {
      matmul(tokens_, hidden, 64);
      if (is_spelt_out_) {
        add_all({"SoftmaxV2", "TopKV2", "OneHot"});
        for (std::int64_t expert = between(1, 3); expert > 0; --expert)
          add_all({"GatherV2", "MatMulV2", "Swish", "MatMulV2", "InplaceIndexAdd"});
      } else {
        add_all({"MoeGatingTopK", is_replayed_ ? "MoeDistributeDispatchV2" : "MoeInitRoutingV3",
                 "GroupedMatmul", "SwiGlu", "GroupedMatmul",
                 is_replayed_ ? "MoeDistributeCombineV2" : "MoeTokenUnpermute"});
      }
    } else {
      matmul(tokens_, hidden, 8 * hidden);
      add("SwiGlu");
      matmul(tokens_, 4 * hidden, hidden);
    }
    if (one_in(50)) add("MemSet");
  }

  void embed() { add("GatherV2", fmt::format("{},{};{};1", vocabulary, hidden, tokens_)); }

  void infer(std::int64_t layers, std::int64_t requests, bool is_draft) {
    embed();
    if (is_spelt_out_) add_all({"Range", "Cos", "Sin"});
    for (std::int64_t number = 0; number < layers; ++number) layer(number, is_draft);
    norm();
    is_replayed_ = false;
    if (kind_ != IterationKind::decode) add("GatherV3");
    matmul(requests, hidden, vocabulary);
    if (!samples_) return;
    add("Cast");
    if (!is_greedy_ && !is_draft) add_all({"Sort", "ApplyTopKTopPWithSorted", "SoftmaxV2", "RealDiv"});
    add("ArgMaxV2", fmt::format("{},{};", requests, vocabulary));
  }

  void serve() {
    std::int64_t running = one_in(2) ? 0 : between(4, 24);
    for (std::int64_t count = between(4, 9); count > 0; --count) {
      const std::int64_t joining = running == 0 || one_in(5) ? between(1, 3) : 0;
      kind_ = mixes_ && running > 0 ? IterationKind::mixed : IterationKind::prefill;
      if (joining == 0) kind_ = IterationKind::decode;
      const std::int64_t decoding = kind_ == IterationKind::prefill ? 0 : running;
      is_replayed_ = false;
      pause_ = between(100, 3000) * microsecond;
      for (std::int64_t kernels = prepares_ ? between(1, 4) : 0; kernels > 0; --kernels)
        add_all({"Fill", "Cast"});
      is_replayed_ = has_graphs_ && kind_ == IterationKind::decode && !one_in(8);
      tokens_ = is_replayed_ ? (decoding + 3) / 4 * 4 : decoding + joining * between(40, 900);
      Extent extent{std::ssize(kernels_), 0, kind_, tokens_};
      infer(layers_, decoding + joining, false);
      extent.end = std::ssize(kernels_);
      extents_.push_back(extent);
      running += joining;
      for (std::int64_t draft = 0; draft < drafts_; ++draft) {
        kind_ = IterationKind::decode;
        tokens_ = running;
        infer(draft_layers_, running, true);
      }
      if (running > 1 && one_in(4)) --running;
    }
  }

  void forward() {
    stage_ <= 1 ? embed() : add("hcom_batchSendRecv_");
    add_all({"Range", "ConcatD"});
    for (std::int64_t number = 0; number < layers_; ++number) layer(number);
    if (stage_ == 1) {
      add("hcom_batchSendRecv_");
      return;
    }
    norm();
    matmul(tokens_, hidden, vocabulary);
    is_greedy_ ? add_all({"LogSoftmaxV2", "NLLLoss", "NLLLossGrad"})
               : add_all({"ArgMaxWithValue", "Sub", "Exp", "ReduceSum", "Log"});
  }

  void backward() {
    stage_ == 1 ? add("hcom_batchSendRecv_") : add_all({"MatMulV3", "MatMulV3", "RmsNormGrad"});
    for (std::int64_t number = layers_; number-- > 0;) {
      if (recomputes_) layer(number);
      add_all({"MatMulV3", "MatMulV3", "SwiGluGrad", "MatMulV3", "MatMulV3", "RmsNormGrad", "MatMulV3",
               has_softmax_ ? "SoftmaxGrad" : "FlashAttentionScoreGrad", "MatMulV2", "RmsNormGrad", "Add"});
    }
    add(stage_ <= 1 ? "EmbeddingDenseGradV2" : "hcom_batchSendRecv_");
  }

  void train() {
    const std::int64_t micro_batches = between(1, 3);
    const std::int64_t ahead = stage_ == 1 ? std::min<std::int64_t>(2, micro_batches) : 1;
    const std::string_view optimizer = one_in(3) ? "ForeachAddcdivScalarList" : "ApplyAdamWV2";
    tokens_ = 4096;
    for (std::int64_t count = between(3, 5); count > 0; --count) {
      pause_ = between(100, 3000) * microsecond;
      const std::int64_t first = std::ssize(kernels_);
      for (std::int64_t turn = 0; turn < micro_batches + ahead - 1; ++turn) {
        if (turn < micro_batches) forward();
        if (turn >= ahead - 1) backward();
      }
      add_all({"LpNormV2", "LpNormV2", "hcom_allReduce_", "Mul"});
      for (int tensor = 0; tensor < 6; ++tensor) add_all({"Sub", optimizer});
      extents_.push_back({first, std::ssize(kernels_), IterationKind::unknown, tokens_});
      add_all({"Cast", "hcom_allGather_", "ZerosLike"});
    }
  }

  std::mt19937 random_;
  bool trains_ = one_in(3);
  std::int64_t layers_ = one_in(4) ? between(13, 32) : between(4, 12);
  Style style_ = static_cast<Style>(between(0, trains_ ? 3 : 4));
  std::int64_t dense_layers_ = between(1, 3);
  bool has_shapes_ = one_in(2);
  bool is_spelt_out_ = one_in(5);
  bool has_softmax_ = style_ != Style::linear_attention && one_in(8);
  bool has_one_attention_ = one_in(2);
  bool gathers_angles_ = one_in(6);
  bool has_side_stream_ = one_in(3);
  bool is_parallel_ = one_in(2);
  bool has_graphs_ = !is_spelt_out_ && !one_in(3);
  bool mixes_ = one_in(2);
  bool prepares_ = one_in(2);
  bool is_greedy_ = one_in(2);
  std::int64_t drafts_ = !trains_ && one_in(4) ? between(1, 3) : 0;
  std::int64_t draft_layers_ = one_in(3) ? between(1, layers_ / 2) : 1;
  bool samples_ = drafts_ > 0 || !one_in(8);
  std::int64_t stage_ = between(0, 2);  // of a pipeline: none, the first or the last
  bool recomputes_ = one_in(3);

  std::vector<MadeKernel> kernels_;
  std::vector<Extent> extents_;
  IterationKind kind_ = IterationKind::unknown;
  std::int64_t tokens_ = 0;
  Nanos pause_ = 0;
  bool is_replayed_ = false;
};

}  // namespace

SimulatedRun simulate_run(std::uint32_t seed) { return RunSimulator(seed).result(); }

}  // namespace ada::test
