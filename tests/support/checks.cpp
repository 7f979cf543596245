#include "tests/support/checks.hpp"

#include <unistd.h>

#include <algorithm>

#include "tests/support/files.hpp"
#include "tests/support/process.hpp"

namespace ada::test {

doctest::skip needs_samples() { return doctest::skip(environment("ADA_PA_SAMPLES").empty()); }

doctest::skip needs_command(std::string_view name) {
  const auto holds_it = [&](const Path& folder) { return ::access((folder / name).c_str(), X_OK) == 0; };
  return doctest::skip(std::ranges::none_of(split(environment("PATH"), ':'), holds_it));
}

bool runs_natively() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;
#else
  return environment("MESON_EXE_WRAPPER").empty();
#endif
}

}  // namespace ada::test
