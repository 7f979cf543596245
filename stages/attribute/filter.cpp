#include "stages/attribute/filter.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "core/model/error.hpp"
#include "core/text/text.hpp"

namespace ada {
namespace {

std::vector<bool> matches(const Names& names, const std::optional<std::string>& text) {
  const NamePattern pattern(text);
  std::vector<bool> matched(names.size());
  for (NameId id = 0; id < names.size(); ++id) matched[id] = pattern.matches(names[id]);
  return matched;
}

}  // namespace

NamePattern::NamePattern(const std::optional<std::string>& pattern) {
  if (!pattern) return;
  regex_ = std::make_shared<RE2>(*pattern, RE2::Quiet);
  if (!regex_->ok()) {
    throw UsageError(fmt::format("not a regular expression: {}", regex_->error()),
                     "Put a backslash before [, ( and other signs that are part of a name.");
  }
}

bool NamePattern::matches(std::string_view name) const {
  if (!regex_) return true;
  const std::string text = valid_utf8(name);
  return RE2::PartialMatch(text, *regex_) || (!text.empty() && RE2::PartialMatch(spoken_name(text), *regex_));
}

Filter::Filter(const FilterOptions& options, const Catalog& catalog, Nanos first_start)
    : keeps_all_(options == FilterOptions{}),
      window_{options.from == 0 ? 0 : saturating_add(first_start, options.from),
              saturating_add(first_start, options.to)},
      last_start_(window_.to == forever ? forever : window_.to - 1),
      min_duration_(options.min_duration),
      ops_(matches(catalog.ops, options.op)),
      events_(matches(catalog.events(), options.event)) {}

}  // namespace ada
