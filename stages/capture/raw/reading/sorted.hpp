#pragma once

#include "stages/sort/external_sorter.hpp"

namespace ada::capture::raw {

struct OwnKey {
  auto operator()(const auto& record) const { return record.key(); }
};

template <class Record>
using Sorted = ExternalSorter<Record, ByKey<OwnKey{}>>;

}  // namespace ada::capture::raw
