#include "core/io/budget.hpp"

#include <algorithm>

namespace ada {

Budget Budget::share(std::size_t workers) const {
  Budget part = *this;
  part.memory = memory / workers;
  part.threads = std::max<std::size_t>(1, threads / workers);
  return part;
}

std::size_t Budget::in_flight(std::size_t message_size) const {
  // Spare messages let the other threads go on while one does a serial step.
  const std::size_t useful = threads == 1 ? 1 : 4 * threads;
  return std::clamp<std::size_t>(memory / 14 / message_size, std::min<std::size_t>(2, useful), useful);
}

std::size_t Budget::sort_memory() const {
  constexpr std::size_t program_and_names = std::size_t{40} << 20;
  return std::max(memory / 16 * 3, working_memory() - std::min(working_memory(), program_and_names));
}

}  // namespace ada
