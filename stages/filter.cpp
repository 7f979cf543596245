#include "stages/filter.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ada {
namespace {

// A name is tried with and without its brackets, so that ^Add$ finds [Add].
std::vector<bool> matches(const Names& names, const std::optional<std::string>& pattern) {
  std::vector<bool> matched(names.size(), true);
  if (!pattern) return matched;
  const RE2 regex(*pattern, RE2::Quiet);
  for (NameId id = 0; id < names.size(); ++id) {
    const std::string name = valid_utf8(names[id]);
    matched[id] =
        RE2::PartialMatch(name, regex) || (id != no_name && RE2::PartialMatch(spoken_name(name), regex));
  }
  return matched;
}

}  // namespace

void check_pattern(const std::string& pattern) {
  const RE2 regex(pattern, RE2::Quiet);
  if (!regex.ok()) {
    throw UsageError(fmt::format("not a regular expression: {}", regex.error()),
                     "Put a backslash before [, ( and other signs that are part of a name.");
  }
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
