#pragma once

#include <cstdint>
#include <span>

#include "stages/job/lateness.hpp"
#include "stages/job/matching/matcher.hpp"

namespace ada {

// What the ops of one Arrival::kind have in common.
struct OpKind {
  Groups::Id group = 0;
  bool is_exchange = false;
  bool is_point_to_point = false;
};

inline constexpr std::size_t no_column = ~std::size_t{0};

// Adds the matches up by rank, step and group. `columns` has the index in Lateness::steps of each
// Arrival::step. Returns the share of ops that some members of their group lack.
double add_up_delays(Matcher& matcher, std::span<const OpKind> kinds, std::span<const std::size_t> columns,
                     Lateness& job);

}  // namespace ada
