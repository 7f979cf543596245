#include "cli/commands/shared_options.hpp"

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdlib>
#include <utility>

#include "cli/terminal/layout.hpp"
#include "core/io/file.hpp"
#include "core/model/error.hpp"
#include "grammars/common/csv.hpp"
#include "grammars/common/quantities.hpp"
#include "pipeline/formats/format.hpp"
#include "pipeline/graph/thread_pool.hpp"

namespace ada::cli {
namespace {

using Text = const std::string&;

Arguments::Setter set_count(std::size_t& target, std::int64_t least, std::int64_t most = forever) {
  return
      [&target, least, most](Text text) { target = static_cast<std::size_t>(count_from(text, least, most)); };
}

Arguments::Setter set_pattern(std::optional<std::string>& target) {
  return [&target](Text text) {
    const NamePattern checked(text);
    target = target ? fmt::format("(?:{})|(?:{})", *target, text) : text;
  };
}

std::size_t memory_from(Text text) {
  const std::optional<std::int64_t> size = parse_size(text);
  if (size && *size >= 1024) return static_cast<std::size_t>(*size);
  throw UsageError(fmt::format("\"{}\" is not a size of 1K or more", text),
                   "Give a number and a unit, such as 64M or 2G.");
}

StepRange steps_from(Text text) {
  const std::size_t dash = text.find('-', 1);
  const std::int64_t first = count_from(text.substr(0, dash), 0);
  return {first, dash == std::string::npos ? first : count_from(text.substr(dash + 1), first)};
}

double tflops_from(Text text) {
  const std::optional<double> rate = csv::parse_real(text);
  if (rate && *rate > 0 && std::isfinite(*rate)) return *rate;
  throw UsageError(fmt::format("\"{}\" is not a number above 0", text),
                   "Give the card's peak TFLOPS for 16-bit matmuls, such as 376.");
}

}  // namespace

void declare_budget(Arguments& arguments, Budget& budget, std::function<void(const Error&)> on_failure) {
  budget.threads = available_threads();
  if (const char* folder = std::getenv("TMPDIR"); folder != nullptr && *folder != 0) budget.temp_dir = folder;

  arguments.section("Resources");
  arguments.option("-j,--threads", "THREADS", "Number of threads (default: one per core)",
                   set_count(budget.threads, 1, 1024));
  arguments.option("--memory", "SIZE", "Memory budget (default: 64M per input)",
                   [&](Text text) { budget.memory = memory_from(text); });
  arguments.option("--temp-dir", "DIR", "For temporary files (default: $TMPDIR or /tmp)",
                   [&](Text text) { budget.temp_dir = text; });
  // The default is not checked: small inputs never spill, and must work where /tmp is read-only.
  arguments.check([&budget, &arguments, fail = std::move(on_failure)] {
    try {
      if (arguments.is_given("--temp-dir")) File::temporary(budget.temp_dir);
    } catch (const Error& error) {
      if (!fail) throw;
      fail(error);
    }
  });
  // For tests, which reach every boundary with small inputs.
  arguments.section("");
  arguments.option("--block-size", "BYTES", "", set_count(budget.block_size, 1, 1 << 28));
  arguments.option("--run-length", "SPANS", "", set_count(budget.run_length, 1, 1 << 24));
}

void declare_filters(Arguments& arguments, ReportOptions& options) {
  FilterOptions& filter = options.filter;
  arguments.section("Filters");
  arguments.option("--from", "TIME", "Skip spans that end before TIME, such as 1.5s",
                   [&](Text text) { filter.from = duration_from(text); });
  arguments.option("--to", "TIME", "Skip spans that start at TIME or later", [&](Text text) {
    filter.to = duration_from(text);
    // Options are set in the order of their declaration.
    if (filter.to <= filter.from) throw UsageError("--to must be later than --from");
  });
  arguments.option("--op", "REGEX", "Keep spans of the ops that match", set_pattern(filter.op));
  arguments.option("--event", "REGEX", "Keep spans of the events that match", set_pattern(filter.event));
  arguments.option("--min-duration", "TIME", "Skip spans shorter than TIME",
                   [&](Text text) { filter.min_duration = duration_from(text); });
  arguments.option("--step", "N[-M]", "Keep these steps or iterations of a capture",
                   [&](Text text) { filter.steps = steps_from(text); });
  arguments.option("--side", "SIDE", "Spans to keep: host, device or both", [&](Text text) {
    filter.side = static_cast<Side>(choice_from(text, {"host", "device", "both"}));
  });
  arguments.flag("--no-timeline", options.skips_timeline, "Read only a capture's kernel table");
  arguments.option("--dump", "N", "Keep dump N of a GE log (the first is 0)",
                   [&](Text text) { options.dump = count_from(text, 0); });
  arguments.option("--gc-threshold", "MS", "Skip Python GC pauses shorter than MS",
                   [&](Text text) { options.gc_threshold = duration_from(text, millisecond); });

  arguments.section("Reading a capture");
  arguments.option("--iteration-at", "REGEX", "Start an iteration at each matching span or kernel",
                   set_pattern(options.iteration_at));
  arguments.option("--peak-tflops", "N", "Peak TFLOPS of the card, if the capture lacks it",
                   [&](Text text) { options.peak_tflops = tflops_from(text); });
  arguments.flag("--raw", options.reads_raw, "Read the raw data even if there is an export");
}

void declare_reports(Arguments& arguments, ReportOptions& options) {
  const auto add_reporter = [&](Text text) {
    std::vector<std::string> names;
    boost::split(names, text, [](char letter) { return letter == ','; });
    for (const std::string& name : names) {
      choice_from(name, reporter_names());
      options.reporters.push_back(name);
    }
  };
  arguments.section("");
  arguments.option("--r,--re,--rep,--repo,--repor,--report,--reporte", "NAME", "", add_reporter);
  arguments.section("Reports");
  arguments.option("--reporter", "NAME", "Reports to write, such as html,sqlite (see below)", add_reporter);
  arguments.flag("--all-tables", options.shows_all_tables, "Print all of a capture's tables");
  arguments.option("--trace-format", "FORM", "Form of the JSON trace: object (default) or array",
                   [&](Text text) { options.trace_as_array = choice_from(text, {"object", "array"}) == 1; });
  arguments.flag("--absolute-time", options.absolute_time, "Use Unix epoch times in the JSON trace");
  declare_step_layout(arguments, options);
  arguments.option("--compress", "zstd|gzip", "Compress the large reports", [&](Text text) {
    options.compression = choice_from(text, {"zstd", "gzip"}) == 0 ? Compression::zstd : Compression::gzip;
  });
  arguments.epilogue(fmt::format("Reporters:\n{}",
                                 wrapped(fmt::format("{}", fmt::join(reporter_names(), ", ")), "  ", "  ")));
}

void declare_step_layout(Arguments& arguments, ReportOptions& options) {
  arguments.option("--step-layout", "a|b", "Columns of a MindSpore step table (default: a)",
                   [&](Text text) { options.step_layout = choice_from(text, {"a", "b"}) == 0 ? 'a' : 'b'; });
}

void declare_top(Arguments& arguments, std::size_t& top) {
  arguments.option("--top", "N", fmt::format("Number of rows to show (default: {})", top), set_count(top, 0));
}

void declare_output(Arguments& arguments, Text value_name, Text help,
                    std::optional<std::filesystem::path>& output) {
  const auto set = [&](Text text) { output = text; };
  arguments.section("");
  arguments.option("--ou,--out,--outp,--outpu", value_name, "", set);
  arguments.section("Options");
  arguments.option("-o,--output", value_name, help, set);
}

}  // namespace ada::cli
