#include "stages/sort/sort_space.hpp"

#include <algorithm>

namespace ada {
namespace {

constexpr std::size_t merge_read_bytes = 48 << 10;

// A third of the memory keeps sorted runs. The rest fills runs, and later serves the merge.
std::size_t third_of(const Budget& budget) { return budget.sort_memory() / 3; }

}  // namespace

Allowance::Lease& Allowance::Lease::operator=(Lease&& other) noexcept {
  std::swap(allowance_, other.allowance_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Allowance::Lease::~Lease() {
  if (allowance_ != nullptr) allowance_->left_ += bytes_;
}

bool Allowance::Lease::extend(Allowance& allowance, std::size_t bytes) {
  std::size_t left = allowance.left_;
  do {
    if (left < bytes) return false;
  } while (!allowance.left_.compare_exchange_weak(left, left - bytes));
  allowance_ = &allowance;
  bytes_ += bytes;
  return true;
}

SortSpace::SortSpace(Budget budget)
    : filling(2 * third_of(budget)), sorted(third_of(budget)), budget_(std::move(budget)) {}

std::shared_ptr<SpillFile> SortSpace::spill_file() {
  const std::scoped_lock lock(opening_);
  std::shared_ptr<SpillFile> file = spill_file_.lock();
  if (!file) spill_file_ = file = std::make_shared<SpillFile>(budget_.temp_dir);
  return file;
}

std::size_t SortSpace::read_length(std::size_t record_size) const {
  return std::min(budget_.run_length, merge_read_bytes / record_size);
}

std::size_t SortSpace::fan_in() const {
  return std::max<std::size_t>(2, third_of(budget_) / merge_read_bytes);
}

}  // namespace ada
