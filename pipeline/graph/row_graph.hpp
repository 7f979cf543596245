#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/io/budget.hpp"
#include "sinks/output/sink.hpp"

namespace ada {

// Replaces the vector's content with the next rows, which may be none. Returns false at the end.
using RowSupply = std::function<bool(std::vector<Row>&)>;

// The second half of the main path: supply → format (parallel) → for each sink, take in order.
// `other_work`, if set, runs once beside that. It throws unless every sink has had every row.
void run_row_graph(const RowSupply& supply, std::span<Sink* const> sinks, std::size_t in_flight,
                   const std::function<void()>& other_work = {});

}  // namespace ada
