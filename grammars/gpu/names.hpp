#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the names in a PyTorch trace from a GPU tell: docs/reference/gpu-traces.md.
namespace ada::gpu {

// Whether JSON that begins so is such a trace. Nothing if it is too short to tell.
std::optional<bool> begins_trace(std::string_view head);

// A kernel's signature without its result, its template arguments and its parameters.
std::string kernel_type(std::string_view signature);

// The names in its template arguments, in order.
std::vector<std::string_view> template_names(std::string_view signature);

bool is_sync(std::string_view call);

// Of a Python function's span, whose path is relative to sys.path.
bool is_user_function(std::string_view name);

// Of an element of a collective's dtype. 0 if it is not known.
std::int64_t element_bytes(std::string_view dtype);

}  // namespace ada::gpu
