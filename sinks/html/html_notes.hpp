#pragma once

#include <cstddef>
#include <span>

#include "sinks/tables/json_views.hpp"

// A format's notes as sinks/html/page/common/notes.js reads them. Each list is cut to a fixed number of
// bytes, and comes as {"items": [...], "count": how many there were}.
namespace ada {

Json page_json(Verdict verdict);
Json page_json(std::span<const Finding> findings, Nanos origin);
Json page_json(std::span<const Table> tables);
// The columns that people are shown, and the first rows as lists of cells, in at most `room` bytes.
Json table_json(const Table& table, std::size_t room);
Json page_json(const Problems& problems);
// A plain array. The stage that makes a chart limits its size.
Json page_json(std::span<const Chart> charts);

}  // namespace ada
