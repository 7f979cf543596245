#pragma once

#include "stages/model/reader.hpp"

namespace ada::cpu_op {

struct ReaderSetup {
  std::string id;
  std::filesystem::path own_folder;
};

// Gives one dump, with cpu_op::Details.
std::unique_ptr<Reader> make_reader(SortSpace& space, DumpHandler handle, ReaderSetup setup);

}  // namespace ada::cpu_op
