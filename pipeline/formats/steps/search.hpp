#pragma once

#include "pipeline/formats/format.hpp"

// Finding step traces.
namespace ada::step {

// One for each device: its raw slices or, if there are none, its CSV. In a folder, ours are passed over.
std::vector<Input> find_inputs(const std::filesystem::path& path);

// For a user who asks about steps: failing the above, our own CSVs, or any file as a CSV.
std::vector<Input> find_any_inputs(const std::filesystem::path& path);

// The <device> in the name of a slice or a CSV; for a renamed CSV, its stem.
std::string device_of(const std::filesystem::path& file);
bool is_slice(const std::filesystem::path& file);

// The job's files <prefix>.<device>.slice_<n> that go with a slice of its trace, in order.
std::vector<std::filesystem::path> companions_of(const std::filesystem::path& slice, std::string_view prefix);

}  // namespace ada::step
