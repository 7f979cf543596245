#include "pipeline/graph/read_dumps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text/text.hpp"
#include "pipeline/graph/ingest.hpp"
#include "pipeline/sources/decompressing_source.hpp"

namespace ada {
namespace {

class StoppableSource : public Source {
 public:
  StoppableSource(Source& source, const std::function<bool()>& should_stop)
      : source_(source), should_stop_(should_stop) {}

  std::optional<std::size_t> read(std::span<char> buffer) override {
    if (first_byte_) {
      buffer.front() = *std::exchange(first_byte_, std::nullopt);
      return 1;
    }
    if (has_ended_) return 0;
    if (!is_stopping()) return source_.read(buffer);
    const std::size_t count = read_after_stop_ < pipe_size ? source_.read(buffer).value_or(0) : 0;
    read_after_stop_ += count;
    return count;
  }

  // Returns only with news, as each start of the graph wakes its threads.
  void wait() override {
    while (!first_byte_ && !has_ended_ && !is_stopping()) {
      source_.wait();
      char byte = 0;
      const std::optional<std::size_t> count = source_.read({&byte, 1});
      if (count == 1) first_byte_ = byte;
      has_ended_ = count == 0;
    }
  }

 private:
  static constexpr std::size_t pipe_size = 1 << 20;  // the most that can have been written before the stop

  [[nodiscard]] bool is_stopping() const { return should_stop_ && should_stop_(); }

  Source& source_;
  const std::function<bool()>& should_stop_;
  std::optional<char> first_byte_;
  bool has_ended_ = false;
  std::size_t read_after_stop_ = 0;
};

void read_file(const std::filesystem::path& path, Reader& reader, const Budget& budget,
               const ReadHooks& hooks) {
  FileSource file(path);
  DecompressingSource decompressed(file);
  StoppableSource source(decompressed, hooks.should_stop);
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

NoDumpError no_dump_error(const std::string& place) {
  return NoDumpError(
      fmt::format("No dump found in {}", place),
      "GE prints a dump when profiling stops, if the job ran with profiling on and "
      "GE_PROFILING_TO_STD_OUT=1.\n"
      "Newer executors write it to ge_profiling_<pid>.txt in $ASCEND_WORK_PATH or the working "
      "folder, not to standard output.\n"
      "The log must be UTF-8. PowerShell's > saves UTF-16, which iconv -f UTF-16 -t UTF-8 converts.");
}

void DumpCounter::check(const Input& input, const ReportOptions& options) const {
  if (counts_.empty()) throw no_dump_error(display_name(input));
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
  SortSpace space(budget);
  DumpCounter counter;
  const auto number_dump = [&](Dump& dump) {
    const std::int64_t number = counter.next(dump);
    dump.format = input.format->name;
    dump.holds_first_calls = dump.holds_first_calls && number == 0;
    if (options.dump.value_or(number) == number) handle(dump, number);
  };
  std::filesystem::path current = input.path;
  try {
    const auto reader = input.format->make_reader({input, options, space, number_dump, hooks.listeners});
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
