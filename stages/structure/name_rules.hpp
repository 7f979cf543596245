#pragma once

#include <re2/re2.h>

#include <cstddef>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ada::structure {

// The name in lower case, without underscores and without a version at its end. So one pattern, "rmsnorm$",
// finds RmsNorm, RmsNormV2 and rms_norm.
std::string folded_name(std::string_view name);

// A table that is looked up by a kernel's or an op's name. Each rule has a `pattern`: an RE2 regular
// expression that is searched for in the folded name. The first rule that matches decides.
template <class Rule>
class NameRules {
 public:
  NameRules(std::initializer_list<Rule> rules) : rules_(rules) {
    for (const Rule& rule : rules_) patterns_.emplace_back(std::string(rule.pattern), RE2::Latin1);
  }

  // Null if no rule matches. This is slow, so ask once for each name.
  [[nodiscard]] const Rule* find(std::string_view name) const {
    const std::string folded = folded_name(name);
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      if (RE2::PartialMatch(folded, patterns_[i])) return &rules_[i];
    }
    return nullptr;
  }

 private:
  std::vector<Rule> rules_;
  std::deque<RE2> patterns_;
};

}  // namespace ada::structure
