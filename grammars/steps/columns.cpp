#include "grammars/steps/columns.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"

namespace ada::step {
namespace {

constexpr std::string_view stream_prefix = "stream_";

std::string lowered(std::string_view name) { return boost::to_lower_copy(std::string(name)); }

// The name as the vendor spells it. Only an op's name has capitals of its own.
std::string restored(std::string name) {
  std::string lower = lowered(name);
  if (lower == "fp" || std::ranges::count(Columns::leading_names(), lower) > 0) return lower;
  for (const std::string_view word : {"stream_", "_parallel", "_start_point", "_end_point"}) {
    if (const std::size_t at = lower.find(word); at != std::string::npos) name.replace(at, word.size(), word);
  }
  return name;
}

}  // namespace

Columns::Columns(std::vector<std::string> header) : names(std::move(header)) {
  limits::columns.check(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = restored(std::move(names[i]));
    places_.try_emplace(lowered(names[i]), i);
  }
  number = require("step_num");
  step = {.duration = require("total"), .start = require("start_point"), .end = require("end_point")};
  const std::size_t forward = require("fp_point");
  phases.push_back({require("iteration_interval"), step.start, forward});
  if (find("fp") && !find("fp_and_bp")) {
    phases.push_back({require("fp"), forward, step.end});
  } else {
    phases.push_back({require("fp_and_bp"), forward, require("bp_point")});
    phases.push_back({require("tail"), require("bp_point"), step.end});
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string start = names[i] + "_start_point";
    const std::string end = names[i] + "_end_point";
    const bool is_reduce = !stream_of({.duration = i}).empty() || (find(start) && find(end));
    if (is_reduce && find(names[i]) == i) reduces.push_back({i, require(start), require(end)});
  }
}

std::vector<std::string> Columns::leading_names() {
  return {"step_num", "start_point",        "end_point", "total", "fp_point",
          "bp_point", "iteration_interval", "fp_and_bp", "tail"};
}

std::optional<std::size_t> Columns::find(std::string_view name) const {
  const auto found = places_.find(lowered(name));
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Columns::stream_of(const Interval& reduce) const {
  std::string_view name = names[reduce.duration];
  if (!name.starts_with(stream_prefix) || name.ends_with("point")) return {};
  name.remove_prefix(stream_prefix.size());
  return name.substr(0, name.find('_'));
}

std::size_t Columns::require(std::string_view name) const {
  if (const std::optional<std::size_t> place = find(name)) return *place;
  throw ContentError(fmt::format("the header lacks the column {}", name),
                     "Use the table as the profiler wrote it, with all its columns.");
}

}  // namespace ada::step
