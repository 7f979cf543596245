#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sinks/output/sink.hpp"
#include "stages/ge/reader.hpp"

namespace ada {

struct Format;

// What one reader reads: a log, or the files of one capture.
struct Input {
  const Format* format = nullptr;
  std::filesystem::path path;                // its name in messages; "-" is standard input
  std::vector<std::filesystem::path> files;  // read in this order
  std::string stem;
  std::filesystem::path default_output;  // where its reports go without -o
  std::optional<int> rank;               // if the capture says so
  std::vector<std::string> warnings;     // from finding it

  // A label in the log beats what the capture says.
  [[nodiscard]] std::optional<int> rank_of(const Dump& dump) const { return dump.rank ? dump.rank : rank; }
};

// What a reader is made with. The references outlive the reader.
struct ReadContext {
  const Input& input;
  const ReportOptions& options;
  SpanSpace& space;
  DumpHandler handle;
  ge::Listeners listeners;
};

struct Format {
  std::string_view name;  // in --json
  // The inputs of this format that a file is, or that a folder holds.
  std::vector<Input> (*find)(const std::filesystem::path& path);
  std::unique_ptr<Reader> (*make_reader)(const ReadContext& context);
  std::span<const Reporter> own_reporters;
  // These run unless one of them is named; "basic" names them all.
  std::span<const std::string_view> basic_reporters;
};

const Format& ge_format();
const Format& kernel_format();
const Format& step_format();
const Format& cpu_op_format();

// A file as a GE log, whatever it holds.
Input log_input(const std::filesystem::path& path);

// The inputs of the vendors' formats that `path` is or holds. A file that is none of them is a GE log.
std::vector<Input> find_inputs(const std::filesystem::path& path);

// Every name that --reporter takes.
std::vector<std::string> reporter_names();
// Those of the named reporters that suit the format, and its basic ones.
std::vector<const Reporter*> choose_reporters(const Format& format, std::span<const std::string> names);

}  // namespace ada
