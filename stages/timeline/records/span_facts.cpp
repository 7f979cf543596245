#include "stages/timeline/records/span_facts.hpp"

#include "grammars/common/torch_names.hpp"

namespace ada {

HostCall torch_call(TorchSpan span, std::string_view name, std::string_view frame) {
  const bool is_step = torch::step_of_marker(name).has_value();
  const bool is_function = span == TorchSpan::python_function;
  const bool loads_data = name.starts_with("enumerate(DataLoader)");
  // The rest of these are PyTorch's own annotations.
  const bool is_users = !is_step && !loads_data && !name.starts_with("Optimizer.");
  return {.name = name,
          .call = is_step ? name.substr(0, name.find('#')) : name,
          .category = is_function ? "python_function" : "cpu_op",
          .frame = is_function && frame.empty() ? name : frame,
          .traits = {.is_python_function = is_function,
                     .is_of_framework = !is_function,
                     .is_op = !is_function && torch::is_op(name),
                     .is_range = span == TorchSpan::annotation && is_users,
                     .loads_data = loads_data,
                     .is_optimizer_step = name.starts_with("Optimizer.step#"),
                     .is_backward_node = name.starts_with("autograd::engine::")},
          .layer = is_function ? SpanLayer::python : SpanLayer::framework};
}

}  // namespace ada
