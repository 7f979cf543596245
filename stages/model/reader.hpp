#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammars/common/framing.hpp"
#include "stages/model/recording.hpp"

namespace ada {

// Gets each recording the moment it is complete.
using RecordingHandler = std::function<void(Recording&)>;

// The dumps that have begun and not ended, summed over a log's ranks.
struct OpenDumps {
  std::int64_t count = 0;
  std::int64_t records = 0;
  std::int64_t declared = 0;
};

// For those who watch a running job. Either may be empty.
struct ReadListeners {
  std::function<void(std::string_view)> pass_text;      // gets all the text that is not the profiler's
  std::function<void(const OpenDumps&)> on_open_dumps;  // after each block
};

// One format's way from bytes to recordings, in the steps that the graph runs.
class Reader {
 public:
  // What one block was parsed into. Batches are used again and again, so they keep their memory.
  struct Batch {
    virtual ~Batch() = default;
  };

  virtual ~Reader() = default;

  // Given those that were found for its input.
  [[nodiscard]] virtual std::vector<std::filesystem::path> files_to_read(
      const std::vector<std::filesystem::path>& found) const {
    return found;
  }

  // Comes before each file of an input, such as each slice of a table.
  virtual void begin_file(const std::filesystem::path& /*path*/) {}

  // Whether the file that has begun is no stream of bytes, as a database is not. plan() then takes the place
  // of cut(), and parse() fetches what the batch asks for.
  [[nodiscard]] virtual bool plans_batches() const { return false; }
  // Serial, and beside take(). Returns false if nothing is left.
  virtual bool plan(Batch& /*batch*/) { return false; }

  // Serial. At the end of the stream, what is left uncut becomes the last block.
  virtual Cut cut(std::string_view pending, Flow flow) = 0;

  [[nodiscard]] virtual std::unique_ptr<Batch> make_batch() const = 0;
  // Runs for several blocks at once, and beside take(). The text stays valid until take() is done.
  virtual void parse(Block block, Batch& batch) const = 0;

  // Serial, in the order of the stream.
  virtual void take(Batch& batch) = 0;

  // The last file has ended. A log's reader may then be given the file that replaces it.
  virtual void finish() = 0;
};

}  // namespace ada
