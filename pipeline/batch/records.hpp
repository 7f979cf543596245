#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>

#include "sinks/batch/state.hpp"

namespace ada::batch {

// Where a batch keeps a record of each input. Several threads may use it at once.
class Store {
 public:
  // A record appears whole or not at all.
  class Draft {
   public:
    virtual ~Draft() = default;
    virtual void write(std::string_view bytes) = 0;
    // The record becomes visible only when this report is on the disk.
    virtual void depend_on(const std::filesystem::path& report) = 0;
    virtual void commit() = 0;
  };

  virtual ~Store() = default;

  // Removes the input's old record, which would list partly rewritten reports if this run is killed.
  virtual std::unique_ptr<Draft> begin_record(const std::string& id) = 0;
  // Null if there is no record.
  [[nodiscard]] virtual std::unique_ptr<std::streambuf> open_record(const std::string& id) const = 0;
  // For messages.
  [[nodiscard]] virtual std::string name_of_record(const std::string& id) const = 0;
  [[nodiscard]] virtual std::size_t count_records() const = 0;
};

// Each gets one at a time. A recording's collectives follow it.
struct RecordHandlers {
  std::function<void(const StoredRecording&)> on_recording;
  std::function<void(const CollectiveBatch&)> on_collectives;
};

// Nothing if there is no record. Without handlers, only its head is read. Throws an Error for a record that
// is corrupt, and a NewerVersionError.
std::optional<Head> read_record(const Store& store, const std::string& id,
                                const RecordHandlers& handlers = {});

class RecordWriter {
 public:
  RecordWriter(Store& store, const Head& head);

  // Before the first recording. The format of a pipe is known only once it is read.
  void set_format(std::string_view format) { head_.format = format; }

  // The reports of `facts` are in `folder`.
  void add(const RecordingFacts& facts, const Profile& profile, const Amounts& kernels,
           const std::filesystem::path& folder);
  void add(const CollectiveBatch& collectives);
  void commit();

 private:
  void add_frame(std::string_view payload);

  std::unique_ptr<Store::Draft> draft_;
  Head head_;
  bool has_begun_ = false;
  std::string unwritten_;
};

}  // namespace ada::batch
