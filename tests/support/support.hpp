#pragma once

// What most tests need, in one include. json.hpp is heavy, so it stays apart.
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/ge_log.hpp"
#include "tests/support/process.hpp"
