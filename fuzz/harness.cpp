#include "fuzz/harness.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "core/text/hash.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "pipeline/graph/report_recording.hpp"
#include "pipeline/graph/thread_pool.hpp"

namespace ada::fuzz {
namespace {

namespace fs = std::filesystem;

// Enough of the result to tell two readings apart.
std::string digest(const Input& input, const Budget& budget) {
  std::string text;
  try {
    read_recordings(input, {}, budget, [&](Recording& dump, std::int64_t /*number*/) {
      const Profile profile = analyse(dump, prepare(dump, {}), budget);
      const Ranking ranking = rank_owners(profile, 3);
      text += fmt::format("{} {} {} {} {};", dump.records, profile.spans, ranking.self, ranking.idle,
                          ranking.all_owners);
    });
  } catch (const Error&) {
    return "refused";
  }
  return text;
}

void write_every_report(const Input& input) {
  const ReportOptions options{.reporters = reporter_names()};
  const Budget budget;
  fs::remove_all(scratch_folder() / "out");
  ReportFolder folder(scratch_folder() / "out", input, options);
  read_recordings(input, options, budget, [&](Recording& dump, std::int64_t number) {
    report_recording(dump, number, {.input = input, .options = options, .budget = budget, .folder = folder});
  });
}

}  // namespace

const fs::path& scratch_folder() {
  static const fs::path folder = fs::temp_directory_path() / fmt::format("ada-pa-fuzz-{}", ::getpid());
  static const bool is_made =
      fs::create_directory(folder) && std::atexit([] { fs::remove_all(folder); }) == 0;
  if (!is_made) throw std::runtime_error("no scratch folder");
  return folder;
}

void read_as(const Format& format, const std::string& file_name, std::string_view bytes) {
  const fs::path path = scratch_folder() / file_name;
  fs::remove(path);  // ext4 would flush a file that is written over
  std::ofstream(path, std::ios::binary) << bytes;
  read_path(format, path, hash_of(bytes));
}

void read_path(const Format& format, const fs::path& path, std::uint64_t choice) {
  with_threads(1, [&] {
    for (const Input& input : format.find(path)) {
      const std::string result = digest(input, {.block_size = 8192});
      if (choice % 4 == 0 &&
          result != digest(input, {.memory = 1024, .block_size = 16 + (choice % 251), .run_length = 3})) {
        throw std::logic_error("the result depends on the budget");
      }
      if (choice % 16 == 1) write_every_report(input);
    }
  });
}

}  // namespace ada::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    ada::fuzz::try_bytes({reinterpret_cast<const char*>(data), size});
  } catch (const ada::Error&) {
    return 0;  // a refusal is a fine answer
  }
  return 0;
}
