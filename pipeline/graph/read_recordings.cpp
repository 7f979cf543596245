#include "pipeline/graph/read_recordings.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/text/text.hpp"
#include "pipeline/discovery/foreign_files.hpp"
#include "pipeline/discovery/log_search.hpp"
#include "pipeline/graph/ingest.hpp"
#include "pipeline/graph/recovering_reader.hpp"
#include "pipeline/sources/compressed_names.hpp"
#include "pipeline/sources/decompressing_source.hpp"
#include "pipeline/sources/stream_source.hpp"

namespace ada {
namespace {

std::string display_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

// Null if no format claims the stream. It waits only while some format needs more bytes to tell.
const Format* format_claiming(StreamSource& stream) {
  constexpr std::size_t longest_head = 64 << 10;
  std::vector<const Format*> undecided(formats().begin(), formats().end());
  std::erase_if(undecided, [](const Format* format) { return format->begins_stream == nullptr; });
  while (!undecided.empty() && stream.ahead().size() < longest_head && stream.look_further()) {
    for (const Format* format : std::exchange(undecided, {})) {
      const std::optional<bool> answer = format->begins_stream(stream.ahead().substr(0, longest_head));
      if (answer == true) return format;
      if (!answer) undecided.push_back(format);
    }
  }
  return nullptr;
}

class InputReading {
 public:
  InputReading(Input input, const ReportOptions& options, const Budget& budget,
               const NumberedRecordingHandler& handle, const ReadHooks& hooks)
      : input_(std::move(input)), options_(options), space_(budget), handle_(handle), hooks_(hooks) {}

  // Returns the fault, if the input is to be read again from its raw data.
  std::optional<std::string> run() {
    std::filesystem::path current = input_.path;
    try {
      bool is_first = true;
      if (!input_.is_guess || input_.files.empty()) reader_ = input_.format->make_reader(context());
      for (const std::filesystem::path& path :
           reader_ ? reader_->files_to_read(input_.files) : input_.files) {
        if (std::exchange(is_first, false)) current = path;
        if (reader_) reader_->begin_file(path);  // which may find fault with the file before
        current = path;
        if (reader_ && reader_->plans_batches()) {
          Ingest(*reader_, space_.budget()).drain_planned();
        } else if (!read_file(path)) {
          return std::nullopt;
        }
      }
      if (input_.files.size() > 1) current = display_name(input_);
      reader_->finish();
    } catch (const ContentError& error) {
      const auto has_raw_data = input_.format->has_raw_data_instead;
      if (!has_handed_over_ && has_raw_data != nullptr && has_raw_data(input_, options_)) return error.what();
      throw located(input_.is_guess ? error : foreign_input(current).value_or(error), display_name(current));
    }
    check_found();
    return std::nullopt;
  }

 private:
  // Returns false if the file could not be read to its end, and on_failure has been told.
  bool read_file(const std::filesystem::path& path) {
    FileSource file(path);
    DecompressingSource decompressed(file, space_.budget().memory);
    try {
      StreamSource source(decompressed, hooks_.should_stop);
      if (!reader_) {
        choose_reader(source, file.is_stream());
        reader_->begin_file(path);
      }
      Ingest ingest(*reader_, space_.budget());
      if (hooks_.on_progress)
        ingest.on_block = [&] { hooks_.on_progress({"reading", file.share_read(), file.bytes_read()}); };
      while (!ingest.drain(source)) source.wait();
      return true;
    } catch (const std::exception& failure) {
      if (!file.is_stream() || !(hooks_.on_failure || hooks_.listeners.pass_text)) throw;
      if (hooks_.on_failure) report(failure, path);
      read_past(file, !decompressed.is_compressed());
      if (!hooks_.on_failure) throw;
      return false;
    }
  }

  void report(const std::exception& failure, const std::filesystem::path& path) const {
    if (const auto* error = dynamic_cast<const ContentError*>(&failure)) {
      hooks_.on_failure(located(*error, display_name(path)));
    } else {
      hooks_.on_failure(failure);
    }
  }

  // The last resort. A pipe that nobody reads would stall its writer, and a closed one would kill it.
  void read_past(FileSource& file, bool is_text) const {
    StreamSource source(file, hooks_.should_stop);
    bool passes_text = is_text && hooks_.listeners.pass_text;
    std::array<char, 16 << 10> buffer{};
    while (source.look_further()) {
      const std::size_t count = source.read(buffer).value_or(0);
      try {
        if (passes_text) hooks_.listeners.pass_text({buffer.data(), count});
      } catch (const Error&) {
        passes_text = false;
      }
    }
  }

  void choose_reader(StreamSource& source, bool is_stream) {
    const Format* claimant = is_stream && !hooks_.listeners.pass_text ? format_claiming(source) : nullptr;
    stream_head_ = source.ahead();
    if (claimant != nullptr) {
      input_.format = claimant;
      input_.is_guess = false;
    }
    if (!hooks_.on_failure || !input_.is_guess) {
      reader_ = input_.format->make_reader(context());
      return;
    }
    reader_ = std::make_unique<RecoveringReader>(
        context(), [this](const Recording& lost) { counter_.next(lost); }, hooks_.on_failure);
  }

  ReadContext context() {
    return {input_, options_, space_, [this](Recording& recording) { hand_over(recording); },
            hooks_.listeners};
  }

  // Throws a NoDumpError unless there was a recording, and the one that --dump asks for.
  void check_found() const {
    const auto* recovering = dynamic_cast<const RecoveringReader*>(reader_.get());
    if (recovering != nullptr && recovering->has_had_fault()) return;
    const std::string name = display_name(input_);
    if (const std::int64_t count = counter_.most(); count > 0) {
      if (options_.dump < count) return;
      throw NoDumpError(
          fmt::format("{} has no dump {}: it holds {}", name, *options_.dump, counted(count, "dump")),
          "--dump counts from 0.");
    }
    if (const auto foreign =
            stream_head_.empty() ? foreign_input(input_.path) : foreign_content(stream_head_))
      throw NoDumpError(located(*foreign, name).what(), std::string(foreign->advice()));
    if (!boost::iequals(uncompressed_name(input_.path).extension().native(), ".csv"))
      throw no_dump_error(name);
    throw NoDumpError(
        fmt::format("No dump found in {}: it is not a kernel table or a step table", name),
        "Those have columns such as Name, Type and Duration(us), or step_num. For a capture's other tables, "
        "name its folder.");
  }

  void hand_over(Recording& recording) {
    has_handed_over_ = true;
    const std::int64_t number = counter_.next(recording);
    recording.format = input_.format->name;
    recording.holds_first_calls = recording.holds_first_calls && number == 0;
    if (options_.dump.value_or(number) == number) handle_(recording, number);
  }

  Input input_;
  const ReportOptions& options_;
  SortSpace space_;
  const NumberedRecordingHandler& handle_;
  const ReadHooks& hooks_;
  RecordingCounter counter_;
  bool has_handed_over_ = false;
  std::string stream_head_;  // as far as it was looked at
  std::unique_ptr<Reader> reader_;
};

}  // namespace

NoDumpError no_dump_error(const std::string& place) {
  const std::string message = fmt::format("No dump found in {}", place);
  const std::string advice =
      "Run the job with profiling on and GE_PROFILING_TO_STD_OUT=1. GE prints a dump when profiling stops.\n"
      "Newer versions of GE write it to ge_profiling_<pid>.txt, in $ASCEND_WORK_PATH or the working folder.\n"
      "The log must be UTF-8. PowerShell's > saves UTF-16. Convert that with iconv -f UTF-16 -t UTF-8.";
  if (std::error_code means_no; !std::filesystem::is_directory(place, means_no))
    return NoDumpError(message, advice);

  LogSearch search = search_for_logs(place);
  if (!search.operator_profile.empty()) search.files.push_back(search.operator_profile);
  const auto is_foreign = [](const std::filesystem::path& path) { return foreign_input(path).has_value(); };
  const bool has_logs = !std::ranges::all_of(search.files, is_foreign);
  for (const std::filesystem::path& path : search.files) {
    if (const std::optional<ContentError> foreign = foreign_input(path)) {
      return NoDumpError(fmt::format("{}; {}", message, located(*foreign, path).what()),
                         std::string(foreign->advice()) + (has_logs ? '\n' + advice : ""));
    }
  }
  return NoDumpError(message, advice);
}

std::int64_t RecordingCounter::next(const Recording& recording) {
  std::vector<std::int64_t>& reserved = reserved_[recording.rank];
  while (reserved.size() <= recording.overtaken) reserved.push_back(counts_[recording.rank]++);
  const std::int64_t number = reserved[recording.overtaken];
  reserved.erase(reserved.begin() + static_cast<std::ptrdiff_t>(recording.overtaken));
  return number;
}

std::int64_t RecordingCounter::most() const {
  std::int64_t most = 0;
  for (const auto& [rank, count] : counts_) most = std::max(most, count);
  return most;
}

void read_recordings(const Input& input, const ReportOptions& options, const Budget& budget,
                     const NumberedRecordingHandler& handle, const ReadHooks& hooks) {
  const std::optional<std::string> fault = InputReading(input, options, budget, handle, hooks).run();
  if (!fault) return;
  ReportOptions of_raw_data = options;
  of_raw_data.reads_raw = true;
  const NumberedRecordingHandler warn_and_handle = [&](Recording& recording, std::int64_t number) {
    recording.warnings.push_back(
        fmt::format("its export is incomplete ({}), so its raw data is read instead", *fault));
    handle(recording, number);
  };
  InputReading(input, of_raw_data, budget, warn_and_handle, hooks).run();
}

std::string display_name(const Input& input) {
  return display_name(input.title.empty() ? input.path : input.title);
}

Error located(const ContentError& error, const std::string& name) {
  return Error(fmt::format("{}: {}", name, error.what()), std::string(error.advice()));
}

}  // namespace ada
