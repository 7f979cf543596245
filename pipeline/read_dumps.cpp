#include "pipeline/read_dumps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "pipeline/ingest.hpp"
#include "pipeline/unpacking_source.hpp"

namespace ada {
namespace {

class StoppableSource : public Source {
 public:
  StoppableSource(Source& source, const std::function<bool()>& should_stop)
      : source_(source), should_stop_(should_stop) {}

  std::optional<std::size_t> read(std::span<char> buffer) override {
    return should_stop_ && should_stop_() ? 0 : source_.read(buffer);
  }
  void wait() override { source_.wait(); }

 private:
  Source& source_;
  const std::function<bool()>& should_stop_;
};

void read_file(const std::filesystem::path& path, Reader& reader, const Budget& budget,
               const ReadHooks& hooks) {
  FileSource file(path);
  UnpackingSource unpacked(file);
  StoppableSource source(unpacked, hooks.should_stop);
  reader.begin_file(path);
  Ingest ingest(reader, budget);
  if (hooks.on_progress)
    ingest.on_block = [&] { hooks.on_progress({"reading", file.share_read(), file.bytes_read()}); };
  while (!ingest.drain(source)) source.wait();
}

std::string display_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

}  // namespace

void DumpCounter::check(const Input& input, const ReportOptions& options) const {
  if (counts_.empty()) {
    throw NoDumpError(
        fmt::format("No dump found in {}", display_name(input)),
        "GE prints a dump when profiling stops, if the job ran with profiling on and "
        "GE_PROFILING_TO_STD_OUT=1.\n"
        "Newer executors write it to ge_profiling_<pid>.txt in $ASCEND_WORK_PATH or the working "
        "folder, not to standard output.\n"
        "The log must be UTF-8. PowerShell's > saves UTF-16, which iconv -f UTF-16 -t UTF-8 converts.");
  }
  const std::int64_t most =
      std::ranges::max_element(counts_, {}, [](const auto& item) { return item.second; })->second;
  if (options.dump >= most) {
    throw NoDumpError(fmt::format("{} has no dump {}: it holds {}", display_name(input),
                                  options.dump.value_or(0), counted(most, "dump")),
                      "--dump counts from 0.");
  }
}

void read_dumps(const Input& input, const ReportOptions& options, const Budget& budget,
                const NumberedDumpHandler& handle, const ReadHooks& hooks) {
  SpanSpace space(budget);
  DumpCounter counter;
  const auto number_dump = [&](Dump& dump) {
    const std::int64_t number = counter.next(dump);
    if (options.dump.value_or(number) == number) handle(dump, number);
  };
  std::filesystem::path current = input.path;
  try {
    const auto reader = input.format->make_reader({input, options, space, number_dump, hooks.pass_text});
    for (const std::filesystem::path& path : input.files) read_file(current = path, *reader, budget, hooks);
    reader->finish();
  } catch (const ContentError& error) {
    throw located(error, display_name(current));
  }
  counter.check(input, options);
}

std::string display_name(const Input& input) { return display_name(input.path); }

Error located(const ContentError& error, const std::string& name) {
  return Error(fmt::format("{}: {}", name, error.what()), std::string(error.advice()));
}

}  // namespace ada
