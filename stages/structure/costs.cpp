#include "stages/structure/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stages/structure/operands.hpp"

namespace ada::structure {
namespace {

using Figure = std::optional<double>;

constexpr double counter_tolerance = 1.05;  // ratios have three decimals

bool mentions(std::string_view type, std::string_view word) {
  return type.find(word) != std::string_view::npos;
}

// A and B of a matmul, and its result.
struct Product {
  const Tensor& a;
  const Tensor& b;
  const Tensor& c;
};

template <double (*formula)(const Product&)>
Figure of_product(const Operands& operands) {
  if (!operands.has_factors() || operands.outputs.empty() || operands.outputs[0].dims.empty())
    return std::nullopt;
  const double flops = formula({operands.inputs[0], operands.inputs[1], operands.outputs[0]});
  return flops > 0 ? Figure(flops) : std::nullopt;
}

double last_dim(const Tensor& tensor) {
  return tensor.is_fractal() ? 0 : static_cast<double>(tensor.dims.back());
}

// mk · kn · mn is the square of mkn, however they are stored. A batch that all three have is in it once too
// often.
double any_layout(const Product& product) {
  const auto& [a, b, c] = product;
  return 2 * std::round(std::sqrt(a.elements() * b.elements() * c.elements() /
                                  std::min(a.matrices(), b.matrices())));
}

// B may be packed, or be one weight for each expert, and A may be only this rank's part of the rows. Only a
// packed A would not show the inner dimension.
double by_result(const Product& product) {
  return product.a.data_type.ends_with("INT32") ? 0 : 2 * product.c.elements() * last_dim(product.a);
}

// C is only this rank's part of the rows.
double by_first_factor(const Product& product) { return 2 * product.a.elements() * last_dim(product.c); }

// Each value of the result takes one multiplication for each of its channel's weights.
Figure convolution(const Tensor& image, const Tensor& weight, const Tensor& result, std::string_view format) {
  const std::vector<std::int64_t>& dims = result.dims;
  if (dims.size() < 4 || image.dims.size() != dims.size() || weight.dims.empty()) return std::nullopt;
  std::int64_t channels = format.ends_with("HWC") ? dims.back() : dims[1];
  if (format.ends_with("C1HWC0")) {
    // Channels are stored in blocks, and a single block is mostly padding: an image has three.
    const std::size_t blocks = dims.size() - 4;
    if (image.dims[blocks] == 1 || dims[blocks] == 1) return std::nullopt;
    channels = dims[blocks] * dims.back();
  }
  return 2 * result.elements() * weight.elements() / static_cast<double>(channels);
}

Figure forward_convolution(const Operands& operands) {
  const auto& [in, out] = operands;
  return in.size() < 2 || out.empty() ? std::nullopt : convolution(in[0], in[1], out[0], in[0].format);
}

Figure input_gradient(const Operands& operands) {
  const auto& [in, out] = operands;
  return in.size() < 3 || out.empty() ? std::nullopt : convolution(out[0], in[1], in[2], in[2].format);
}

Figure weight_gradient(const Operands& operands) {
  const auto& [in, out] = operands;
  return in.size() < 3 || out.empty() ? std::nullopt : convolution(in[0], out[0], in[2], in[2].format);
}

// The softmax's maxima are [batch, heads, queries, 8] in every layout but that of packed sequences, whose
// lengths are in no shape. The keys lie in K's shape where the queries lie in Q's.
std::optional<std::int64_t> keys_of(const Operands& operands, const std::vector<Tensor>& with_maxima) {
  const auto maxima = std::ranges::find_if(
      with_maxima, [](const Tensor& tensor) { return tensor.dims.size() == 4 && tensor.dims.back() == 8; });
  if (maxima == with_maxima.end() || operands.inputs.size() < 3) return std::nullopt;
  const std::vector<std::int64_t>& query = operands.inputs[0].dims;
  const std::vector<std::int64_t>& key = operands.inputs[1].dims;
  std::optional<std::int64_t> keys;
  for (std::size_t i = 0; i + 1 < query.size() && query.size() == key.size(); ++i) {
    if (query[i] != maxima->dims[2]) continue;
    if (keys && keys != key[i]) return std::nullopt;
    keys = key[i];
  }
  return keys;
}

// Without a mask: `by_keys` matmuls as wide as a key, and `by_values` as wide as a value.
Figure full_attention(const Operands& operands, std::optional<std::int64_t> keys, double by_keys,
                      double by_values) {
  if (!keys) return std::nullopt;
  const double value_width = operands.inputs[2].elements() / operands.inputs[1].elements();
  return 2 * operands.inputs[0].elements() * static_cast<double>(*keys) * (by_keys + by_values * value_width);
}

Figure forward_attention(const Operands& operands) {
  return full_attention(operands, keys_of(operands, operands.outputs), 1, 1);
}

// It computes the scores again, and then four gradients.
Figure backward_attention(const Operands& operands) {
  return full_attention(operands, keys_of(operands, operands.inputs), 3, 2);
}

enum class Proof : std::uint8_t {
  none,
  busy,   // A may be a buffer that the tokens only partly fill, so the counters must show that much work
  masked  // a mask may halve the work
};

struct Formula {
  std::string_view type;  // how it starts
  Figure (*flops)(const Operands&);
  Proof proof = Proof::none;
};

// The first line that matches decides.
constexpr auto formulas = std::to_array<Formula>({
    {"MatmulReduceScatter", of_product<by_first_factor>},
    {"MatmulAllReduce", of_product<by_result>},
    {"AllGatherMatmul", of_product<by_result>},
    {"MatMul", of_product<any_layout>},
    {"BatchMatMul", of_product<any_layout>},
    {"Gemm", of_product<any_layout>},
    {"TransposeBatchMatMul", of_product<by_result>},
    {"QuantBatchMatmul", of_product<by_result>},
    {"QuantMatmul", of_product<by_result>},
    {"WeightQuantBatchMatmul", of_product<by_result>},
    {"GroupedMatmul", of_product<by_result>, Proof::busy},
    {"Conv2DBackpropInput", input_gradient},
    {"Conv3DBackpropInput", input_gradient},
    {"Conv2DBackpropFilter", weight_gradient},
    {"Conv3DBackpropFilter", weight_gradient},
    {"Conv2DTranspose", nullptr},
    {"Conv3DTranspose", nullptr},
    {"Conv2D", forward_convolution},
    {"Conv3D", forward_convolution},
    {"FlashAttentionScoreGrad", backward_attention, Proof::masked},
    {"FlashAttentionScore", forward_attention, Proof::masked},
});

bool has_mask(const Operands& operands) {
  return std::ranges::any_of(operands.inputs, [](const Tensor& tensor) {
    return tensor.dims.size() >= 2 &&
           (tensor.data_type.ends_with("BOOL") || tensor.data_type.ends_with("INT8"));
  });
}

double core_rate_for(std::string_view data_type) {
  switch (bits_of(data_type)) {
    case 8:
      return 2 * core_rate_in_16_bits;
    case 16:
      return core_rate_in_16_bits;
    case 32:
      return core_rate_in_16_bits / 4;
    default:
      return 0;
  }
}

void add_checked_flops(const Formula& formula, const Operands& operands, const CubeCounters& counters,
                       Cost& cost) {
  constexpr double nearly_busy = 0.8;
  cost.flops = formula.flops == nullptr ? std::nullopt : formula.flops(operands);
  if (!cost.flops) return;
  const bool needs_proof =
      formula.proof == Proof::busy || (formula.proof == Proof::masked && has_mask(operands));
  if (counters.mac_cycles <= 0 || cost.core_rate == 0) {
    if (needs_proof) cost.flops.reset();
    return;
  }
  const double busy_cycles = counters.mac_cycles / static_cast<double>(counters.calls);
  const auto load = [&] { return *cost.flops / busy_cycles / cost.core_rate; };
  if (load() > counter_tolerance && bits_of(cost.data_type) == 32) cost.core_rate *= 2;  // it runs in HF32
  cost.is_causal = needs_proof && formula.proof == Proof::masked && load() > counter_tolerance;
  if (cost.is_causal) *cost.flops /= 2;
  if (load() > counter_tolerance || (needs_proof && !cost.is_causal && load() < nearly_busy))
    cost.flops.reset();
}

Figure bytes_of(const Operands& operands) {
  double bits = 0;
  for (const std::vector<Tensor>* tensors : {&operands.inputs, &operands.outputs}) {
    for (const Tensor& tensor : *tensors) {
      if (tensor.dims.empty()) continue;
      if (bits_of(tensor.data_type) == 0) return std::nullopt;
      bits += tensor.elements() * bits_of(tensor.data_type);
    }
  }
  return bits > 0 ? Figure(bits / 8) : std::nullopt;
}

// A gather, a slice or a cache is touched only in part, and a fill does not read its input.
bool touches_all(std::string_view type, Family family) {
  constexpr auto partial = std::to_array<std::string_view>(
      {"Like", "Cache", "Rope", "NLLLoss", "Grouped", "DequantSwiglu", "Foreach", "Inplace"});
  constexpr auto whole_moves =
      std::to_array<std::string_view>({"Cast", "Trans", "TensorMove", "Concat", "Split"});
  const auto is_mentioned = [type](std::string_view word) { return mentions(type, word); };
  if (std::ranges::any_of(partial, is_mentioned)) return false;
  if (family == Family::move) return std::ranges::any_of(whole_moves, is_mentioned);
  return family == Family::matmul || family == Family::norm || family == Family::elementwise ||
         family == Family::reduce || type.starts_with("FlashAttentionScore");
}

// A matmul of any other name, as on a GPU, counts if its shapes are plainly those of A, B and their product.
void add_plain_product(const Operands& operands, Cost& cost) {
  if (!operands.has_factors() || operands.outputs.empty()) return;
  const std::vector<std::int64_t>& a = operands.inputs[0].dims;
  const std::vector<std::int64_t>& b = operands.inputs[1].dims;
  std::vector<std::int64_t> product = a;
  product.back() = b.back();
  if (a.size() != b.size() || a.back() != b[b.size() - 2] || operands.outputs[0].dims != product) return;
  cost.flops = of_product<by_result>(operands);
  if (bits_of(cost.data_type) > 16) cost.core_rate = 0;  // cards differ too much in 32 bits
}

}  // namespace

Cost cost_of(const TaskWork& work, Family family, const CubeCounters& counters) {
  const Operands operands(work);
  if (operands.inputs.empty()) return {};
  const std::string_view type = plain_type(work.type);
  const auto first = std::ranges::find_if(operands.inputs, [&](const Tensor& tensor) {
    return tensor.dims.size() >= (family == Family::matmul ? 2 : 1);
  });
  Cost cost{.data_type = first == operands.inputs.end() ? operands.inputs[0].data_type : first->data_type};
  if (operands.outputs.empty()) return cost;
  cost.core_rate = core_rate_for(cost.data_type);
  const auto* formula =
      std::ranges::find_if(formulas, [type](const Formula& known) { return type.starts_with(known.type); });
  if (formula != formulas.end()) {
    add_checked_flops(*formula, operands, counters, cost);
  } else if (family == Family::matmul) {
    add_plain_product(operands, cost);
  }
  if (touches_all(type, family)) cost.bytes = bytes_of(operands);
  return cost;
}

}  // namespace ada::structure
