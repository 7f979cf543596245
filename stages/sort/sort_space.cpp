#include "stages/sort/sort_space.hpp"

#include <algorithm>

namespace ada {
namespace {

constexpr std::size_t merge_read_bytes = 48 << 10;

// Half of the memory keeps sorted runs. The other half fills runs, and later serves the merge.
std::size_t half_of(const Budget& budget) { return budget.sort_memory() / 2; }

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
  if (allowance.left_ < bytes) return false;
  allowance.left_ -= bytes;
  allowance_ = &allowance;
  bytes_ += bytes;
  return true;
}

SortSpace::SortSpace(Budget budget)
    : filling(half_of(budget)), sorted(half_of(budget)), budget_(std::move(budget)) {}

std::shared_ptr<SpillFile> SortSpace::spill_file() {
  std::shared_ptr<SpillFile> file = spill_file_.lock();
  if (!file) spill_file_ = file = std::make_shared<SpillFile>(budget_.temp_dir);
  return file;
}

std::size_t SortSpace::read_length(std::size_t record_size) const {
  return std::min(budget_.run_length, merge_read_bytes / record_size);
}

std::size_t SortSpace::fan_in() const {
  return std::max<std::size_t>(2, half_of(budget_) / merge_read_bytes);
}

}  // namespace ada
