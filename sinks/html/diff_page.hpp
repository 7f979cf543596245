#pragma once

#include <string>
#include <vector>

#include "stages/diff/gate.hpp"

namespace ada {

// What the page says of the command, in addition to its result.
struct DiffSubject {
  std::string title;
  std::string filter;                 // as flags
  std::vector<std::string> warnings;  // about the inputs
};

std::string diff_page(const Diff& diff, const DiffSubject& subject);

}  // namespace ada
