#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ada::gpu {

// As a kernel table lists them: the two matrices first.
struct MatmulOperands {
  std::string input_shapes;
  std::string input_types;
  std::string output_shapes;
  std::string output_types;
};

// Whether this op launches a matmul itself, unlike aten::linear, which calls one that does.
bool is_matmul_op(std::string_view op);

// From its args "Input Dims" and "Input type". Nothing if they are not two matrices that fit each other.
std::optional<MatmulOperands> matmul_operands(std::string_view op, std::string_view dims,
                                              std::string_view types);

}  // namespace ada::gpu
