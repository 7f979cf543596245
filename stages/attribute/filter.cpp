#include "stages/attribute/filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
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

std::vector<bool> places_in_scope(const Catalog& catalog, const FilterOptions& options) {
  std::vector<bool> kept(catalog.place_count());
  for (PlaceId id = 0; id < kept.size(); ++id) {
    const auto [track, step] = catalog.place(id);
    const Side other_side = catalog.tracks[track].on_device ? Side::host : Side::device;
    kept[id] = options.side != other_side && (!options.steps || step < 0 || options.steps->holds(step));
  }
  return kept;
}

}  // namespace

std::string FilterOptions::text() const {
  std::vector<std::string> flags;
  if (from != 0) flags.push_back(fmt::format("--from {}us", micros_text(from)));
  if (to != forever) flags.push_back(fmt::format("--to {}us", micros_text(to)));
  if (op) flags.push_back("--op " + *op);
  if (event) flags.push_back("--event " + *event);
  if (min_duration != 0) flags.push_back(fmt::format("--min-duration {}us", micros_text(min_duration)));
  if (steps) {
    flags.push_back(steps->first == steps->last ? fmt::format("--step {}", steps->first)
                                                : fmt::format("--step {}-{}", steps->first, steps->last));
  }
  if (side && *side != Side::both) flags.emplace_back(*side == Side::host ? "--side host" : "--side device");
  return fmt::format("{}", fmt::join(flags, " "));
}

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

Filter::Filter(const FilterOptions& options, const Catalog& catalog, Nanos origin, Window step_window)
    : options_(options),
      origin_(origin),
      window_{step_window.clamp(time_window().from), step_window.clamp(time_window().to)},
      last_start_(window_.to == forever ? forever : window_.to - 1),
      ops_(matches(catalog.ops, options.op)),
      events_(matches(catalog.events(), options.event)),
      places_(places_in_scope(catalog, options)),
      keeps_all_(options == FilterOptions{.side = options.side} && std::ranges::count(places_, false) == 0) {}

}  // namespace ada
