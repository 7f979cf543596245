#pragma once

#include <optional>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/structure/structure.hpp"

namespace ada {

struct VerdictSubject {
  std::optional<int> rank;
  bool names_device = false;  // as the profile has several
  bool has_pattern = false;   // from --iteration-at
};

// What was found of the model, and then where the median iteration of each kind spends its time.
std::vector<Verdict> model_verdicts(const structure::Structure& model, const VerdictSubject& about);

}  // namespace ada
