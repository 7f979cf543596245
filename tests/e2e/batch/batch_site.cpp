#include "tests/e2e/batch/batch_site.hpp"

#include <stdexcept>

namespace ada::test {
namespace {

std::string output_of(const Result& result) {
  if (result.status != 0)
    throw std::runtime_error("exit " + std::to_string(result.status) + ": " + result.err);
  return result.out;
}

}  // namespace

std::string step_dump(std::int64_t step, Nanos tiling) {
  const Nanos at = step * millisecond;
  return GeLog()
      .span("MatMul", "Tiling", at, at + tiling)
      .span("Add", "InferShape", at + tiling, at + tiling + (5 * microsecond))
      .span("Add", "SyncStream", at + tiling + (5 * microsecond), at + (100 * microsecond))
      .dump();
}

Launch Site::launch(Launch base) const {
  base.cwd = scratch_.path();
  return base;
}

Result Site::run(const Strings& arguments, const Launch& base) const {
  return test::run(arguments, launch(base));
}

std::string Site::succeed(const Strings& arguments, const Launch& base) const {
  return output_of(run(arguments, base));
}

std::string Site::shell(const std::string& script) const { return output_of(run_shell(script, launch())); }

void Site::write_job(int ranks, int straggler) const {
  for (int rank = 0; rank < ranks; ++rank) {
    const Nanos tiling = (rank == straggler ? 60 : 20) * microsecond;
    write("logs/" + std::to_string(rank) + "/train.log", step_dump(0, tiling + rank));
  }
}

Site::Files Site::reports(const Path& folder) const {
  Files files = read_files(scratch_ / folder);
  std::erase_if(files, [](const auto& file) { return file.first.starts_with(".ada-pa/"); });
  return files;
}

Strings Site::summaries(const Path& folder) const {
  Strings names = list_files(scratch_ / folder);
  std::erase_if(
      names, [](const std::string& name) { return !contains(name, "_summary_") || !name.ends_with(".csv"); });
  return names;
}

}  // namespace ada::test
