#include "tests/support/checks.hpp"

#include <unistd.h>

#include <algorithm>

#include "tests/locations.hpp"
#include "tests/support/files.hpp"
#include "tests/support/process.hpp"

namespace ada::test {

doctest::skip needs_samples() { return doctest::skip(environment("ADA_PA_SAMPLES").empty()); }

doctest::skip needs_command(std::string_view name) {
  const auto holds_it = [&](const Path& folder) { return ::access((folder / name).c_str(), X_OK) == 0; };
  return doctest::skip(std::ranges::none_of(split(environment("PATH"), ':'), holds_it));
}

bool runs_natively() {
#ifdef ADA_PA_SANITIZED
  if (environment("ADA_PA_UNDER_TEST").empty()) return false;
#endif
  return environment("MESON_EXE_WRAPPER").empty();
}

}  // namespace ada::test
