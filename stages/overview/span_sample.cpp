#include "stages/overview/span_sample.hpp"

#include <algorithm>
#include <utility>

namespace ada {
namespace {

bool outlasts(const SpanSample::Item& a, const SpanSample::Item& b) {
  return a.duration() > b.duration() || (a.duration() == b.duration() && a.index < b.index);
}

void keep_longest(std::vector<SpanSample::Item>& heap, std::size_t most, const SpanSample::Item& span) {
  if (heap.size() == most) {
    if (!outlasts(span, heap.front())) return;
    std::ranges::pop_heap(heap, outlasts);
    heap.pop_back();
  }
  heap.push_back(span);
  std::ranges::push_heap(heap, outlasts);
}

}  // namespace

SpanSample::SpanSample(std::vector<Quota> quotas) {
  std::ranges::stable_sort(quotas, {}, [](const Quota& quota) { return quota.window.from; });
  for (const Quota& quota : quotas) pools_.push_back({quota, {}});
}

void SpanSample::add(const Row& row) {
  for (; opened_ < pools_.size() && pools_[opened_].quota.window.from <= row.end; ++opened_)
    open_.push_back(&pools_[opened_]);
  for (auto pool = open_.begin(); pool != open_.end() && (*pool)->quota.window.from <= row.end;) {
    if ((*pool)->quota.window.to < row.start) {
      pool = open_.erase(pool);
    } else {
      keep_longest((*pool)->spans, (*pool)->quota.most_spans + 1,
                   {row.start, row.end, row.index, row.kind, row.track});
      ++pool;
    }
  }
}

void SpanSample::finish() {
  for (Pool& pool : pools_) std::ranges::sort_heap(pool.spans, outlasts);
}

SpanSample::Choice SpanSample::choose(double share) const {
  Choice choice;
  for (const auto& [quota, spans] : pools_) {
    const auto allowed = static_cast<std::size_t>(static_cast<double>(quota.most_spans) * share);
    const auto past = spans.begin() + static_cast<std::ptrdiff_t>(std::min(allowed, spans.size()));
    choice.spans.insert(choice.spans.end(), spans.begin(), past);
    choice.losses.push_back(
        {quota.window, past == spans.end() ? std::nullopt : std::optional(past->duration())});
  }
  std::ranges::sort(choice.spans, {}, &Item::index);
  choice.spans.erase(std::ranges::unique(choice.spans, {}, &Item::index).begin(), choice.spans.end());
  return choice;
}

}  // namespace ada
