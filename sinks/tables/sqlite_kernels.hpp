#pragma once

#include "sinks/tables/database.hpp"
#include "stages/attribute/filter.hpp"
#include "stages/model/recording.hpp"

namespace ada {

// Adds the view `kernels`, which has a row for each kernel and collective that the filter keeps. It says
// where each ran in the model, and which part of the program launched it.
//
// The dump must be analysed, and the database must have its table `dump`. A profile of the host alone gets no
// such view.
void add_kernels_view(const Recording& recording, const Filter& filter, DatabaseWriter& database);

}  // namespace ada
