#include "grammars/gpu/names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text/text.hpp"
#include "grammars/common/torch_names.hpp"

namespace ada::gpu {
namespace {

// Python's own modules that a running program may be in, each between spaces.
constexpr std::string_view python_modules =
    " _collections_abc _compression _py_abc _pydecimal _strptime _threading_local _weakrefset abc argparse "
    "ast asyncio base64 bdb bisect bz2 cProfile calendar codecs collections concurrent configparser "
    "contextlib contextvars copy copyreg csv ctypes dataclasses datetime decimal difflib dis email "
    "encodings enum fnmatch fractions functools genericpath getpass gettext glob gzip hashlib heapq hmac "
    "html http importlib inspect io ipaddress json keyword linecache locale logging lzma mimetypes "
    "multiprocessing numbers opcode operator os pathlib pdb pickle pickletools pkgutil platform posixpath "
    "pprint queue random re reprlib runpy sched secrets selectors shlex shutil signal site socket "
    "socketserver sqlite3 sre_compile sre_parse ssl stat statistics string struct subprocess sysconfig "
    "tarfile tempfile textwrap threading timeit tokenize traceback tracemalloc types typing unittest urllib "
    "uuid warnings weakref xml zipfile zipimport ";

}  // namespace

std::optional<bool> begins_trace(std::string_view head) {
  constexpr std::size_t enough = 4096;
  if (byte_order_mark.starts_with(head)) return std::nullopt;
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  if (first != std::string_view::npos && head[first] != '{' && head[first] != '[') return false;
  // A log's label, such as [rank0]:, begins with a bracket too.
  const std::size_t second =
      first == std::string_view::npos ? first : head.find_first_not_of(" \t\r\n", first + 1);
  if (second != std::string_view::npos && head[second] != (head[first] == '{' ? '"' : '{')) return false;
  // Not baseTimeNanoseconds, with which our own traces begin too.
  constexpr auto words = std::to_array<std::string_view>(
      {R"("deviceProperties")", R"("distributedInfo")", R"("External id")", R"("Ev Idx")", R"("correlation")",
       R"("cuda_runtime")", R"("user_annotation")", R"("ac2g")"});
  const auto holds = [&](std::string_view word) { return head.find(word) != std::string_view::npos; };
  if (std::ranges::any_of(words, holds) || (holds(R"("schemaVersion")") && holds(R"("traceEvents")")))
    return true;
  // A line of JSON in a running job's log must not hold its text back.
  const bool has_ended = head.find("}\n") != std::string_view::npos;
  return head.size() < enough && !has_ended ? std::nullopt : std::optional(false);
}

std::string kernel_type(std::string_view signature) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  std::string outside;
  int depth = 0;
  for (std::size_t at = 0; at < signature.size(); ++at) {
    const char c = signature[at];
    if (signature.substr(at).starts_with(unnamed)) {
      at += unnamed.size() - 1;
    } else if (c == '(' && depth == 0) {
      break;
    } else if (c == '<' || c == '(') {
      ++depth;
    } else if (c == '>' || c == ')') {
      depth = std::max(0, depth - 1);
    } else if (depth == 0) {
      outside += c;
    }
  }
  outside.erase(std::min(outside.size(), outside.find(" [clone")));
  outside.erase(outside.find_last_not_of(' ') + 1);
  outside.erase(0, outside.rfind(' ') + 1);
  return outside.empty() ? std::string(signature) : outside;
}

std::vector<std::string_view> template_names(std::string_view signature) {
  std::vector<std::string_view> names;
  int depth = 0;
  for (std::size_t at = 0, end = 0; (end = signature.find_first_of("<>(), *&", at)) != std::string_view::npos;
       at = end + 1) {
    if (depth > 0 && end > at) names.push_back(signature.substr(at, end - at));
    if (signature[end] == '<') ++depth;
    if (signature[end] == '>') depth = std::max(0, depth - 1);
  }
  return names;
}

// A copy without Async returns only when it is done, which on AMD is how a value is read back.
bool is_sync(std::string_view call) {
  return call.ends_with("Synchronize") || call == "cudaMemcpy" || call == "hipMemcpy" ||
         call == "hipMemcpyWithStream";
}

bool is_user_function(std::string_view name) {
  if (name.find("): ") == std::string_view::npos || !torch::is_user_frame(name)) return false;
  const std::string_view file = torch::file_of_frame(name);
  const std::string_view module = file.substr(0, file.find_first_of("/."));
  return module != "torch" &&
         (module.empty() || python_modules.find(' ' + std::string(module) + ' ') == std::string_view::npos);
}

std::int64_t element_bytes(std::string_view dtype) {
  constexpr auto sizes = std::to_array<std::pair<std::string_view, std::int64_t>>({{"Bool", 1},
                                                                                   {"Byte", 1},
                                                                                   {"Char", 1},
                                                                                   {"Short", 2},
                                                                                   {"Half", 2},
                                                                                   {"BFloat16", 2},
                                                                                   {"Int", 4},
                                                                                   {"Float", 4},
                                                                                   {"Long", 8},
                                                                                   {"Double", 8},
                                                                                   {"ComplexFloat", 8},
                                                                                   {"ComplexDouble", 16}});
  const auto* known = std::ranges::find_if(sizes, [&](const auto& size) { return size.first == dtype; });
  if (known != sizes.end()) return known->second;
  return dtype.starts_with("Float8") ? 1 : 0;
}

}  // namespace ada::gpu
