#include "stages/sort/span_space.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

namespace ada {
namespace {

// Half of the span memory keeps sorted runs. The other half fills runs, and later serves the merge.
std::size_t half_in_spans(const Budget& budget) { return budget.span_memory() / 2 / sizeof(Span); }

}  // namespace

std::uint64_t SpillFile::append(std::span<const Span> spans) {
  file_.write_at(size_ * sizeof(Span), std::as_bytes(spans));
  return std::exchange(size_, size_ + spans.size());
}

void SpillFile::read(std::uint64_t position, std::span<Span> spans) const {
  file_.read_at(position * sizeof(Span), std::as_writable_bytes(spans));
}

void SpillFile::discard(std::uint64_t position, std::uint64_t count) const {
  ::fallocate(file_.descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(position * sizeof(Span)), static_cast<off_t>(count * sizeof(Span)));
}

Allowance::Lease& Allowance::Lease::operator=(Lease&& other) noexcept {
  std::swap(allowance_, other.allowance_);
  std::swap(spans_, other.spans_);
  return *this;
}

Allowance::Lease::~Lease() {
  if (allowance_ != nullptr) allowance_->left_ += spans_;
}

bool Allowance::Lease::extend(Allowance& allowance, std::size_t spans) {
  if (allowance.left_ < spans) return false;
  allowance.left_ -= spans;
  allowance_ = &allowance;
  spans_ += spans;
  return true;
}

SpanSpace::SpanSpace(Budget budget)
    : filling(half_in_spans(budget)), sorted(half_in_spans(budget)), budget_(std::move(budget)) {}

std::shared_ptr<SpillFile> SpanSpace::spill_file() {
  std::shared_ptr<SpillFile> file = spill_file_.lock();
  if (!file) spill_file_ = file = std::make_shared<SpillFile>(budget_.temp_dir);
  return file;
}

std::size_t SpanSpace::read_length() const { return std::min<std::size_t>(budget_.run_length, 2048); }

std::size_t SpanSpace::fan_in() const { return std::max<std::size_t>(2, half_in_spans(budget_) / 2048); }

}  // namespace ada
