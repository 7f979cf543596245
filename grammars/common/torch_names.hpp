#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model/step.hpp"

// What the names of PyTorch's profiler tell, on any vendor's card.
namespace ada::torch {

// Without any " at 0x7f3a…", which would make a name of every object. The result may lie in `scratch`.
std::string_view without_addresses(std::string_view name, std::string& scratch);

// 50 for ProfilerStep#50.
std::optional<StepNumber> step_of_marker(std::string_view name);

// Whether it is <space>::<name>, such as aten::linear, and no part of autograd.
bool is_op(std::string_view name);

// Whether it is a node of the backward pass, such as AddmmBackward0. Traces before PyTorch 1.10 have no
// span of the autograd engine around these.
bool is_autograd_node(std::string_view name);

// Linear for "nn.Module: Linear_3". Empty for other names.
std::string_view module_class(std::string_view name);

// A frame is "path(line): function". It is the user's if it lies outside torch, torch_npu and Python's own
// library.
bool is_user_frame(std::string_view frame);
std::string_view file_of_frame(std::string_view frame);

}  // namespace ada::torch
