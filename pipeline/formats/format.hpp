#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sinks/output/sink.hpp"
#include "stages/model/reader.hpp"
#include "stages/reduce/op_table.hpp"

namespace ada {

struct Format;

// What one reader reads: a log, or the files of one capture.
struct Input {
  const Format* format = nullptr;
  std::filesystem::path path;                     // its name in --json; "-" is standard input
  std::vector<std::filesystem::path> files;       // read in this order
  std::vector<std::filesystem::path> companions;  // further files on which its reports depend
  std::string stem;
  std::filesystem::path default_output;        // where its reports go without -o
  std::optional<int> rank;                     // if the capture says so
  std::vector<std::string> warnings;           // from finding it
  bool is_guess = false;                       // no format knew the file, so it is taken for a log
  bool owns_folder = false;                    // no other file in the folder of `path` is a log
  bool is_found = false;                       // in a folder, as against being named by its file
  std::filesystem::path title;                 // what people call it, if not `path`: a capture's folder
  bool is_host_only = false;                   // a trace that is known to have no work on a device
  std::vector<std::filesystem::path> skipped;  // host-only traces in the folder that was searched

  // A label in the log beats what the capture says.
  [[nodiscard]] std::optional<int> rank_of(const Recording& recording) const {
    return recording.rank ? recording.rank : rank;
  }
};

// What a reader is made with. The references outlive the reader.
struct ReadContext {
  const Input& input;
  const ReportOptions& options;
  SortSpace& space;
  RecordingHandler handle;
  ReadListeners listeners;
};

using FileVisitor = std::function<void(const std::filesystem::path&)>;

struct Format {
  std::string_view name;  // in --json
  // The inputs of this format that a file is, or that a folder holds.
  std::vector<Input> (*find)(const std::filesystem::path& path);
  std::unique_ptr<Reader> (*make_reader)(const ReadContext& context);
  std::span<const Reporter> own_reporters;
  // These run unless one of them or "none" is named. "basic" names them all.
  std::span<const std::string_view> basic_reporters;

  std::span<const std::string_view> whole_events;  // see Catalog

  // An ops report does not name its format. This corrects an entry from one, if the event is this format's.
  void (*amend_reported_op)(std::string_view event, OpTable::Entry& entry) = nullptr;

  // Whether a pipe that begins with these decompressed bytes is of this format. Nothing if it needs more
  // bytes.
  std::optional<bool> (*begins_stream)(std::string_view head) = nullptr;

  // Further files that a reader of this input may open. They can be too many to keep in Input::companions.
  void (*list_side_files)(const Input& input, const FileVisitor& visit) = nullptr;

  // Whether an input whose content turns out to be faulty can be read again with ReportOptions::reads_raw.
  bool (*has_raw_data_instead)(const Input& input, const ReportOptions& options) = nullptr;

  bool numbers_dumps = false;           // an input may hold several, so each is called by its number
  bool is_merged_first = false;         // in a batch of several formats
  bool shares_folder = false;           // the inputs in one folder are the devices of one capture
  bool has_fixed_report_names = false;  // they hold no stem, and could be taken for the vendor's files
};

#define FORMAT(space)     \
  namespace space {       \
  const Format& format(); \
  }
#include "pipeline/formats/formats.def"
#undef FORMAT

std::span<const Format* const> formats();

// Throws an Error if there is none.
const Format& format_named(std::string_view name);

// A file as a log, whatever it holds.
Input log_input(const std::filesystem::path& path);

// The inputs that `path` is or holds. A file that no format knows is a log.
std::vector<Input> find_inputs(const std::filesystem::path& path);

// Every name that --reporter takes.
std::vector<std::string> reporter_names();
// Those of the named reporters that suit the format, and its basic ones.
std::vector<const Reporter*> choose_reporters(const Format& format, std::span<const std::string> names);

}  // namespace ada
