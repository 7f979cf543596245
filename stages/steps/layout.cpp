#include "stages/steps/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stages/steps/problems.hpp"

namespace ada::step {
namespace {

// Ties go to the even neighbour.
Count rounded_mean(Count sum, Count count) {
  if (sum < 0) return -rounded_mean(-sum, count);
  const Count whole = sum / count;
  const Count twice_rest = 2 * (sum % count);
  return twice_rest > count || (twice_rest == count && whole % 2 == 1) ? whole + 1 : whole;
}

// In order of first appearance.
std::vector<std::vector<Record>> by_stream(std::span<const Record> points) {
  std::vector<std::vector<Record>> streams;
  std::map<std::uint16_t, std::size_t> places;
  for (const Record& point : points) {
    const auto [place, is_new] = places.try_emplace(point.stream, streams.size());
    if (is_new) streams.emplace_back();
    streams[place->second].push_back(point);
  }
  return streams;
}

}  // namespace

const Cells& Layout::row_of(const Step& step) {
  const std::vector<Reduce> reduces = reduces_of(step);
  if (!columns_) fix_columns(reduces);
  const auto fill = [this](const Interval& columns, Count start, Count end) {
    row_[columns.start] = start;
    row_[columns.end] = end;
    row_[columns.duration] = end - start;
  };
  row_.assign(columns_->names.size(), 0);
  row_[columns_->number] = step.number;
  fill(columns_->step, step.start, step.end);
  fill(columns_->phases[0], step.start, step.forward);
  fill(columns_->phases[1], step.forward, step.backward);
  fill(columns_->phases[2], step.backward, step.end);
  for (const Reduce& reduce : reduces) {
    if (const auto found = reduce_columns_.find(reduce.name); found != reduce_columns_.end()) {
      fill(found->second, reduce.start, reduce.end);
    } else {
      problems_.add(problems::late_reduces, 0);
    }
  }
  if (++steps_ > 1) std::ranges::transform(sums_, row_, sums_.begin(), std::plus<>());
  return row_;
}

Cells Layout::average() const {
  Cells means = sums_;
  for (Count& mean : means) mean = rounded_mean(mean, std::max<std::int64_t>(steps_ - 1, 1));
  means[columns_->number] = 0;
  return means;
}

std::vector<Layout::Reduce> Layout::reduces_of(const Step& step) {
  std::vector<Reduce> reduces;
  for (const std::vector<Record>& points : by_stream(step.reduce_points)) {
    if (points.size() % 2 != 0) continue;
    for (std::size_t i = 0; i < points.size(); i += 2) {
      const Record& start = points[i];
      const Record& end = points[i + 1];
      if (!is_layout_b_ || (start.tag % 2 == 1 && end.tag == start.tag + 1))
        reduces.push_back({name_of(start, i / 2), start.count, end.count});
    }
  }
  problems_.add(problems::unpaired_points, 0, std::ssize(step.reduce_points) - (2 * std::ssize(reduces)));
  return reduces;
}

std::string Layout::name_of(const Record& start, std::size_t index) const {
  if (!is_layout_b_) return fmt::format("stream_{}_parallel_{}", start.stream, index);
  std::string_view kind = "parallel";
  if (const auto named = point_names_.find(start.tag); named != point_names_.end()) {
    kind = std::string_view(named->second).substr(named->second.rfind('/') + 1);
    constexpr std::size_t longest_kind = 128;  // each step repeats it for every reduce
    kind = kind.substr(0, std::min(kind.find('-'), longest_kind));
  }
  return fmt::format("stream_{}_{}_{}", start.stream, index, kind);
}

void Layout::fix_columns(std::span<const Reduce> reduces) {
  std::vector<std::string> names = Columns::leading_names();
  for (const Reduce& reduce : reduces) {
    if (is_layout_b_) names.push_back(reduce.name);
    names.push_back(reduce.name + "_start_point");
    names.push_back(reduce.name + "_end_point");
    if (!is_layout_b_) names.push_back(reduce.name);
    const std::size_t at = names.size() - 3;
    reduce_columns_[reduce.name] = is_layout_b_ ? Interval{at, at + 1, at + 2} : Interval{at + 2, at, at + 1};
    limits::columns.check(names.size());
  }
  sums_.resize(names.size());
  columns_.emplace(std::move(names));
}

}  // namespace ada::step
