#include "stages/structure/operands.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string>
#include <utility>

#include "grammars/common/quantities.hpp"

namespace ada::structure {
namespace {

std::string_view take_item(std::string_view& list, char separator) {
  const std::string_view item = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return item;
}

std::vector<std::int64_t> dims_in(std::string_view shape) {
  constexpr double most_elements = 1e15;  // so that a count of them is exact as a double
  std::vector<std::int64_t> dims;
  double elements = 1;
  while (!shape.empty()) {
    dims.push_back(parse_count(take_item(shape, ',')).value_or(0));
    elements *= static_cast<double>(dims.back());
    if (elements == 0 || elements > most_elements) return {};
  }
  return dims;
}

}  // namespace

std::vector<Tensor> tensors_in(std::string_view shapes, std::string_view data_types,
                               std::string_view formats) {
  std::vector<Tensor> tensors;
  while (!shapes.empty()) {
    tensors.push_back({dims_in(take_item(shapes, ';')), take_item(data_types, ';'), take_item(formats, ';')});
  }
  return tensors;
}

double Tensor::last_elements(std::size_t count) const {
  double product = 1;
  for (std::size_t i = dims.size() - std::min(count, dims.size()); i < dims.size(); ++i)
    product *= static_cast<double>(dims[i]);
  return product;
}

int bits_of(std::string_view data_type) {
  // Ascend's names and PyTorch's. The first that the name holds decides.
  static constexpr auto widths = std::to_array<std::pair<std::string_view, int>>({{"complex", 0},
                                                                                  {"float8", 8},
                                                                                  {"float4", 4},
                                                                                  {"int4", 4},
                                                                                  {"int8", 8},
                                                                                  {"bool", 8},
                                                                                  {"char", 8},
                                                                                  {"16", 16},
                                                                                  {"half", 16},
                                                                                  {"short", 16},
                                                                                  {"64", 64},
                                                                                  {"double", 64},
                                                                                  {"long", 64},
                                                                                  {"32", 32},
                                                                                  {"float", 32},
                                                                                  {"int", 32}});
  std::string lower(data_type);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const auto& [word, bits] : widths) {
    if (lower.find(word) != std::string::npos) return bits;
  }
  return 0;
}

Operands::Operands(const TaskWork& work)
    : inputs(tensors_in(work.input_shapes, work.input_types, work.input_formats)),
      outputs(tensors_in(work.output_shapes, work.output_types, "")) {}

bool Operands::has_factors() const {
  return inputs.size() >= 2 && inputs[0].dims.size() >= 2 && inputs[1].dims.size() >= 2;
}

std::int64_t Operands::rows() const {
  if (!has_factors() || inputs[0].is_fractal() || inputs[1].matrices() != 1) return 0;
  return std::llround(inputs[0].elements()) / inputs[0].dims.back();
}

}  // namespace ada::structure
