#pragma once

#include "stages/attribute/filter.hpp"
#include "stages/sort/reader.hpp"

namespace ada::cpu_op {

struct ReaderSetup {
  std::string id;
  std::filesystem::path own_folder;
  FilterOptions filter;  // for the totals
};

// Gives one dump, with cpu_op::Details.
std::unique_ptr<Reader> make_reader(SpanSpace& space, DumpHandler handle, ReaderSetup setup);

}  // namespace ada::cpu_op
