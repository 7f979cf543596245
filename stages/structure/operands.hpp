#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "stages/tasks/task_index.hpp"

namespace ada::structure {

struct Tensor {
  std::vector<std::int64_t> dims;  // none for a scalar, an absent input, or a shape that is not known
  std::string_view data_type;
  std::string_view format;

  [[nodiscard]] double elements() const { return last_elements(dims.size()); }
  // Of one matrix of a batch. FRACTAL_NZ stores it in four dimensions.
  [[nodiscard]] double matrix_elements() const { return last_elements(is_fractal() ? 4 : 2); }
  [[nodiscard]] double matrices() const { return elements() / matrix_elements(); }
  [[nodiscard]] bool is_fractal() const { return format.ends_with("FRACTAL_NZ") && dims.size() >= 4; }

 private:
  [[nodiscard]] double last_elements(std::size_t count) const;
};

// The tensors of "4096,1024;1024,512". The data types and formats are lists of the same form.
std::vector<Tensor> tensors_in(std::string_view shapes, std::string_view data_types = {},
                               std::string_view formats = {});

inline bool has_shapes(const TaskWork& work) {
  return work.input_shapes.find_first_not_of(';') != std::string_view::npos;
}

// 0 for a data type that is not known.
int bits_of(std::string_view data_type);

// A kernel's tensors.
struct Operands {
  explicit Operands(const TaskWork& work);

  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;

  // Of a matmul: whether the first two inputs, A and B, are matrices.
  [[nodiscard]] bool has_factors() const;
  // Of a matmul by one matrix, such as a weight: how many rows A has; otherwise 0.
  [[nodiscard]] std::int64_t rows() const;
};

}  // namespace ada::structure
