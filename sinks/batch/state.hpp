#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stages/compare/job.hpp"

// What a batch stores for --resume and merge: the payloads of the frames. docs/batch.md has the format,
// which every later release must read.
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

// The first frame of an input's record. A frame for each dump follows.
struct Head {
  std::string id;
  std::string options;
  std::string format;
  std::uint64_t stamp = 0;  // of the input's paths, sizes and times; 0 if it cannot be read twice
  Outcome outcome = Outcome::converted;
  std::string reason;  // unless converted
};

struct DumpFacts {
  struct Report {
    std::string name;
    std::int64_t size = 0;
  };

  std::optional<std::int64_t> rank;
  bool is_about_device = false;
  Load load{.dumps = 1};
  std::vector<Report> reports;
};

struct StoredDump : DumpFacts {
  struct Op {
    std::size_t owner;  // both in `names`
    std::size_t event;
    OpTable::Entry entry;
  };

  std::vector<std::string> names;
  std::vector<Op> ops;  // in order of first span

  void add_to(OpTable& table) const;
};

std::string encode(const Manifest& manifest);
std::string encode(const Head& head);
// The profile has sketches.
std::string encode(const DumpFacts& facts, const Profile& profile);

// Any bytes are safe: each throws a ContentError for what is not valid.
Manifest decode_manifest(std::string_view payload);
Head decode_head(std::string_view payload);
StoredDump decode_dump(std::string_view payload);

}  // namespace ada::batch
