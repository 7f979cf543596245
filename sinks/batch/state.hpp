#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/job/collective_batch.hpp"
#include "stages/job/job.hpp"
#include "stages/job/kernel_difference.hpp"
#include "stages/reduce/op_sums.hpp"

// What a batch stores for --resume and merge: the payloads of the frames. FORMAT.md has the
// format, which every later release must read.
namespace ada::batch {

// All inputs of a batch. Every shard writes the same.
struct Manifest {
  struct Entry {
    std::string id;
    std::string name;
    std::int64_t shard = 0;
  };

  std::string options;
  std::int64_t shards = 1;
  std::vector<Entry> inputs;
  std::vector<std::string> failures;  // of the search for inputs
};

enum class Outcome : std::uint8_t { converted, no_dump, failed };

// The first frame of an input's record. A frame for each recording follows, and after each, frames with its
// collectives.
struct Head {
  std::string id;
  std::string options;
  std::string format;
  std::uint64_t stamp = 0;  // of the input's paths, sizes and times; 0 if it cannot be read twice
  Outcome outcome = Outcome::converted;
  std::string reason;   // unless converted
  std::string program;  // the version of ada-pa; empty in state of version 1
  // These came with version 4.
  std::string path;    // as the batch was given it
  std::string filter;  // as flags
  bool filter_hides_tasks = false;
  std::string folder;  // the name of the one that holds all inputs
};

struct RecordingFacts {
  struct Report {
    std::string name;
    std::int64_t size = 0;
    std::uint64_t sample_hash = 0;

    bool operator==(const Report&) const = default;
  };

  std::optional<std::int64_t> rank;
  bool is_about_device = false;
  Load load{.dumps = 1};
  std::vector<Report> reports;
  std::optional<RankWork> work;
};

// Refers to the payload.
struct StoredRecording : RecordingFacts {
  std::string_view payload;
  std::vector<Phase> phases;  // by their stored numbers

  // Decoded only when wanted, as they are most of a recording.
  [[nodiscard]] OpList ops() const;
  // Before version 3, those of each type, without shapes.
  [[nodiscard]] Amounts kernels() const;
};

std::string encode(const Manifest& manifest);
std::string encode(const Head& head);
std::string encode(const RecordingFacts& facts, const Profile& profile, const Amounts& kernels = {});
std::string encode(const CollectiveBatch& batch);

// Any bytes are safe: each throws a ContentError for what is not valid.
Manifest decode_manifest(std::string_view payload);
Head decode_head(std::string_view payload);
StoredRecording decode_recording(std::string_view payload);
CollectiveBatch decode_collectives(std::string_view payload);
// Tells those two apart.
bool holds_collectives(std::string_view payload);

}  // namespace ada::batch
