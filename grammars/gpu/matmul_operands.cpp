#include "grammars/gpu/matmul_operands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

namespace ada::gpu {
namespace {

bool has_bias_first(std::string_view op) {
  return op == "aten::addmm" || op == "aten::baddbmm" || op == "aten::_addmm_activation";
}

std::vector<std::uint64_t> shape_at(const nlohmann::json& shapes, std::size_t place) {
  std::vector<std::uint64_t> shape;
  if (!shapes.is_array() || place >= shapes.size() || !shapes[place].is_array()) return shape;
  for (const nlohmann::json& length : shapes[place]) {
    // Tools that rewrite a trace may turn 4096 into 4096.0.
    constexpr double longest = 1e15;
    const double value = length.is_number() ? length.get<double>() : -1;
    if (value < 0 || value > longest || value != std::floor(value)) return {};
    shape.push_back(static_cast<std::uint64_t>(value));
  }
  return shape;
}

// By the names that an NPU's table has, so that the two compare.
std::string type_at(const nlohmann::json& types, std::size_t place) {
  if (!types.is_array() || place >= types.size() || !types[place].is_string()) return {};
  const auto& type = types[place].get_ref<const std::string&>();
  if (type == "c10::BFloat16") return "DT_BF16";
  if (type == "c10::Half") return "FLOAT16";
  if (type == "float") return "FLOAT";
  if (type == "double") return "DOUBLE";
  if (type == "signed char") return "INT8";
  if (type.starts_with("c10::Float8_e5m2")) return "FLOAT8_E5M2";
  return type.starts_with("c10::Float8_e4m3") ? "FLOAT8_E4M3FN" : type;
}

}  // namespace

bool is_matmul_op(std::string_view op) {
  return op == "aten::mm" || op == "aten::bmm" || op == "aten::_scaled_mm" || op == "aten::_int_mm" ||
         has_bias_first(op);
}

std::optional<MatmulOperands> matmul_operands(std::string_view op, std::string_view dims,
                                              std::string_view types) {
  const nlohmann::json shapes = nlohmann::json::parse(dims, nullptr, false);
  const nlohmann::json type_names = nlohmann::json::parse(types, nullptr, false);
  const std::size_t first = has_bias_first(op) ? 1 : 0;
  const std::vector<std::uint64_t> left = shape_at(shapes, first);
  const std::vector<std::uint64_t> right = shape_at(shapes, first + 1);
  if (left.size() < 2 || left.size() != right.size() || left.back() != right[right.size() - 2])
    return std::nullopt;
  std::vector<std::uint64_t> product = left;
  product.back() = right.back();
  const std::string type = type_at(type_names, first);
  // The type of a quantised product is an argument that the trace does not spell out.
  const bool is_quantised = op == "aten::_scaled_mm" || op == "aten::_int_mm";
  return MatmulOperands{fmt::format("{};{}", fmt::join(left, ","), fmt::join(right, ",")),
                        type.empty() ? "" : fmt::format("{};{}", type, type_at(type_names, first + 1)),
                        fmt::format("{}", fmt::join(product, ",")), is_quantised ? "" : type};
}

}  // namespace ada::gpu
