#include "stages/structure/costs.hpp"

#include <algorithm>
#include <cmath>

#include "stages/structure/name_rules.hpp"
#include "stages/structure/operands.hpp"

namespace ada::structure {
namespace {

using Figure = std::optional<double>;

// A formula's load is its operations over those that the matrix unit could do in its busy cycles.
constexpr double highest_load = 1.05;  // the counters' ratios have only three decimals
constexpr double lowest_confirming_load = 0.8;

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

// B holds one weight for each expert, and an activation or a sum may shrink the result. In a weight's
// gradient, A and B both have a row for each token, and the result does not.
double grouped_by_expert(const Product& product) {
  const auto& [a, b, c] = product;
  if (b.dims.size() == 2 && (c.dims.size() != 2 || c.dims[0] != a.dims[0]))
    return 2 * a.elements() * last_dim(b);
  if (by_result(product) == 0) return 0;
  return std::max(by_result(product), 2 * a.elements() / last_dim(a) * b.matrix_elements());
}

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

// The layout is in no shape. A prompt that attends to itself has its length as the longer middle dimension of
// both Q and K, unlike a paged cache.
Figure prompt_attention(const Operands& operands) {
  const auto length = [](const Tensor& tensor) {
    return tensor.dims.size() == 4 ? std::max(tensor.dims[1], tensor.dims[2]) : 0;
  };
  const std::vector<Tensor>& in = operands.inputs;
  if (in.size() < 3 || length(in[0]) == 0 || length(in[0]) != length(in[1])) return std::nullopt;
  return full_attention(operands, length(in[1]), 1, 1);
}

// A matmul of any other name, as on a GPU, counts if its shapes are plainly those of A, B and their product.
double plain_product(const Product& product) {
  const std::vector<std::int64_t>& a = product.a.dims;
  const std::vector<std::int64_t>& b = product.b.dims;
  std::vector<std::int64_t> result = a;
  result.back() = b.back();
  return a.size() == b.size() && a.back() == b[b.size() - 2] && product.c.dims == result ? by_result(product)
                                                                                         : 0;
}

}  // namespace

struct Formula {
  // When the counters must confirm a formula.
  enum class Proof : std::uint8_t {
    never,
    always,    // the tokens may fill only a part of the tensors
    if_masked  // a causal mask halves the work
  };

  std::string_view pattern;
  std::optional<double> (*flops)(const Operands&);
  Proof proof = Proof::never;
};

namespace {

using Proof = Formula::Proof;

const Formula* formula_for(std::string_view type, Family family) {
  static const NameRules<Formula> formulas{
      {"^matmulreducescatter|^quantmatmulreducesum", of_product<by_first_factor>},
      {"^(inplace)?matmulallreduce|^allgathermatmul", of_product<by_result>},
      {"^(batch)?matmul($|common|compress)|^gemm$", of_product<any_layout>},
      {"^(transpose|weight)?(quant)?batchmatmul(transpose|$)|^quantmatmul", of_product<by_result>},
      {"^groupedmatmul", of_product<grouped_by_expert>, Proof::always},
      {"^conv[23]dbackpropinput", input_gradient},
      {"^conv[23]dbackpropfilter", weight_gradient},
      {"^conv[23]d(v?\\d*)$", forward_convolution},
      {"^flashattentionscoregrad", backward_attention, Proof::if_masked},
      {"^flashattentionscore", forward_attention, Proof::if_masked},
      {"^fusedinferattentionscore|^promptflashattention", prompt_attention, Proof::always},
  };
  static constexpr Formula any_matmul{"", of_product<plain_product>};
  const Formula* formula = formulas.find(type);
  return formula == nullptr && family == Family::matmul ? &any_matmul : formula;
}

bool has_mask(const Operands& operands) {
  return std::ranges::any_of(operands.inputs, [](const Tensor& tensor) {
    return tensor.dims.size() >= 2 &&
           (tensor.data_type.ends_with("BOOL") || tensor.data_type.ends_with("INT8"));
  });
}

// The matrix unit pads other sizes to whole tiles, and is then busy for longer than the operations need.
bool fills_whole_tiles(const Operands& operands) {
  constexpr std::int64_t tile = 16;
  const auto is_whole = [](std::int64_t length) { return length % tile == 0; };
  return operands.has_factors() && std::ranges::all_of(operands.inputs[0].dims, is_whole) &&
         std::ranges::all_of(operands.inputs[1].dims, is_whole);
}

// `reached` is the operations in each busy cycle, or 0 without counters.
double peak_factor_of(int bits, double reached, const Operands& operands, const MatrixCores& cores) {
  if (bits == 8 || bits == 16) return 16.0 / bits;
  if (bits != 32 || cores.rate_in_16_bits == 0) return 0;
  const auto [slow, fast] = cores.other_rates_in_32_bits;
  double rate = cores.usual_rate_in_32_bits;
  if (reached > rate * highest_load) rate = fast;
  if (reached > slow * lowest_confirming_load && reached <= slow * highest_load &&
      fills_whole_tiles(operands))
    rate = slow;
  return rate / cores.rate_in_16_bits;
}

// What is left of the formula's operations at this load.
Figure confirmed_flops(double flops, double load, Proof proof, Family family) {
  const bool is_causal = proof != Proof::never && family == Family::attention && load > highest_load;
  if (is_causal) load /= 2;
  const bool must_be_busy = proof == Proof::always || (proof == Proof::if_masked && !is_causal);
  if (load > highest_load || (must_be_busy && load < lowest_confirming_load)) return std::nullopt;
  return is_causal ? flops / 2 : flops;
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
  struct Rule {
    std::string_view pattern;
    bool touches_all;
  };
  static const NameRules<Rule> exceptions{
      {"like|cache|rope|nllloss|grouped|dequants|foreach|inplace|sparse", false},
      {"^(cast|trans|tensormove|concat|split|flashattentionscore)", true},
  };
  if (const Rule* rule = exceptions.find(type)) return rule->touches_all;
  return family == Family::matmul || family == Family::norm || family == Family::elementwise ||
         family == Family::reduce;
}

}  // namespace

CostRule::CostRule(std::string_view type, Family family)
    : family_(family),
      touches_all_(touches_all(plain_type(type), family)),
      formula_(formula_for(plain_type(type), family)) {}

Cost CostRule::cost_of(const TaskWork& work, const CubeCounters& counters, const MatrixCores& cores) const {
  const Operands operands(work);
  if (operands.inputs.empty()) return {};
  const auto first = std::ranges::find_if(operands.inputs, [&](const Tensor& tensor) {
    return tensor.dims.size() >= (family_ == Family::matmul ? 2 : 1);
  });
  Cost cost{.data_type = first == operands.inputs.end() ? operands.inputs[0].data_type : first->data_type};
  if (operands.outputs.empty()) return cost;
  if (touches_all_) cost.bytes = bytes_of(operands);
  const Figure flops = formula_ == nullptr ? std::nullopt : formula_->flops(operands);
  if (!flops) return cost;

  const double reached =
      counters.mac_cycles > 0 ? *flops * static_cast<double>(counters.calls) / counters.mac_cycles : 0;
  cost.peak_factor = peak_factor_of(bits_of(cost.data_type), reached, operands, cores);
  const double core_rate = cost.peak_factor * cores.rate_in_16_bits;
  const Proof proof =
      formula_->proof == Proof::if_masked && !has_mask(operands) ? Proof::never : formula_->proof;
  cost.flops = confirmed_flops(*flops, core_rate > 0 ? reached / core_rate : 0, proof, family_);
  return cost;
}

}  // namespace ada::structure
