#pragma once

#include <memory>

#include "stages/model/analysis.hpp"

namespace ada::ge {

// Attributes by executions, and finds the time that they spend in no child span.
std::shared_ptr<Analysis> make_analysis();

}  // namespace ada::ge
