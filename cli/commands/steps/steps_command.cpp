#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <utility>

#include "cli/commands/command.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/report_view.hpp"
#include "cli/views/steps/step_view.hpp"
#include "core/text/text.hpp"
#include "grammars/common/quantities.hpp"
#include "pipeline/formats/steps/search.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "pipeline/graph/thread_pool.hpp"

namespace ada::cli {
namespace {

using Text = const std::string&;

constexpr const char* steps_examples = R"(Examples:
  ada-pa steps CAPTURE              Each step of a torch_npu or msprof capture
  ada-pa steps JOB                  The average step of a MindSpore job
  ada-pa steps JOB --step 2         Step 2 of that job, with its reduces
  ada-pa steps JOB --phase tail     One phase over all steps
)";

// With a column, a series; with only a row, a graph; with neither, the summary.
struct Query {
  std::optional<std::int64_t> row;
  std::optional<std::size_t> column;
  step::TimeType type = step::TimeType::realtime;
};

Arguments::Setter keep_in(std::optional<std::string>& target) {
  return [&target](Text text) { target = text; };
}

// Empty if there is no such column, or no value.
std::string text_under(std::string_view key, const Table& table, const Table::Cells& row) {
  const auto column = std::ranges::find(table.columns, key, &Table::Column::key);
  if (column == table.columns.end()) return {};
  const Table::Cell& cell = row[static_cast<std::size_t>(column - table.columns.begin())];
  if (const auto* number = std::get_if<std::int64_t>(&cell)) return std::to_string(*number);
  const auto* text = std::get_if<std::string>(&cell);
  return text == nullptr ? "" : *text;
}

// "steps 3 to 7, on device 0", for a user who asked for another.
std::string available_steps(const Table& steps) {
  std::string first;
  std::string last;
  std::set<std::string> devices;
  steps.for_each_row([&](const Table::Cells& row) {
    if (const std::string step = text_under("step", steps, row); !step.empty()) last = step;
    if (first.empty()) first = last;
    devices.insert(text_under("device", steps, row));
  });
  devices.erase("");
  std::string text = first == last ? "step " + first : fmt::format("steps {} to {}", first, last);
  if (first.empty()) text = "no numbered step";
  if (devices.empty()) return text;
  return fmt::format("{}, on device{} {}", text, devices.size() > 1 ? "s" : "", fmt::join(devices, ", "));
}

class StepsCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("PATH", paths_, 1, 1, "A capture, a MindSpore job or its step table");
    arguments.option("--step", "N", "Show this step (MindSpore: 0 is the average)", keep_in(step_));
    arguments.option("--phase", "NAME", "Plot one phase or column over all steps", keep_in(phase_));
    arguments.option("--device", "ID", "Show this device (default: all)", keep_in(device_));
    arguments.flag("--json", json_, "Print one JSON line per device");
    arguments.option("--summary-shape", "SHAPE", "Form of the JSON summary: later (default) or 2020",
                     [this](Text text) { has_2020_shape_ = choice_from(text, {"later", "2020"}) == 1; });
    arguments.option("--time-type", "TYPE", "realtime (ms, default) or systime (clock counts)",
                     keep_in(time_type_));
    arguments.option("--mode", "step|proc", "Show one step (step) or one phase (proc)", keep_in(mode_));
    declare_step_layout(arguments, options_);
    arguments.flag("--strict", strict_, "Exit with 3 if the input has problems");
    declare_budget(arguments, budget_);
    arguments.epilogue(steps_examples);
  }

  Status run() override {
    with_threads(budget_.threads, [&] {
      if (step::find_inputs(paths_.front()).empty() && show_captures()) return;
      const std::vector<Input> inputs = chosen_inputs();
      for (const Input& input : inputs) {
        read_recordings(input, options_, budget_, [&](Recording& recording, std::int64_t) {
          show(input, recording, inputs.size() > 1);
        });
      }
    });
    return strict_ && has_problems_ ? Status::check_failed : Status::ok;
  }

 private:
  // Returns whether there was a capture, which here is any input whose analysis gives a table "steps".
  bool show_captures() {
    std::optional<std::string> available;
    for (const Input& input : find_inputs(paths_.front())) {
      if (input.is_guess) continue;
      read_recordings(input, {}, budget_, [&](Recording& recording, std::int64_t /*number*/) {
        analyse(recording, prepare(recording, {}), budget_);
        const auto steps = std::ranges::find(recording.notes.tables, "steps", &Table::key);
        if (steps == recording.notes.tables.end()) return;
        available = fmt::format("{} has {}.", display_name(input), available_steps(*steps));
        show_capture(input, recording, *steps);
      });
    }
    if (!available || has_printed_) return available.has_value();
    if (step_ || device_)
      throw UsageError(step_ ? "there is no such step" : "there is no such device", *available);
    throw Error(fmt::format("{} has no steps, because it has no work on a device", paths_.front()));
  }

  void show_capture(const Input& input, const Recording& recording, const Table& all_steps) {
    if (phase_ || mode_ || time_type_) {
      throw UsageError("--phase, --mode and --time-type are for MindSpore's step traces",
                       "For a capture, use --step, --device and --json.");
    }
    warn(input, recording);
    Table steps{.key = all_steps.key, .columns = all_steps.columns};
    all_steps.for_each_row([&](const Table::Cells& row) {
      if (step_ && text_under("step", steps, row) != step_) return;
      if (!device_ || text_under("device", steps, row) == device_) steps.rows.push_back(row);
    });
    if (steps.rows.empty()) return;
    const std::optional<int> rank = input.rank_of(recording);
    if (json_) {
      has_printed_ = true;
      const Json line{{"input", input.path.string()},
                      {"rank", rank ? Json(*rank) : Json()},
                      {"steps", json_of(steps, steps.rows.size())}};
      print(json_text(line) + '\n');
      return;
    }
    print_heading(display_name(input), rank ? fmt::format(": rank {}", *rank) : "");
    print(table_text(steps.for_people(), steps.rows.size()));
  }

  // The messages of this function and the next, and their order, are MindInsight's.
  [[nodiscard]] std::vector<Input> chosen_inputs() const {
    std::vector<Input> inputs = step::find_any_inputs(paths_.front());
    std::vector<std::string> devices;
    devices.reserve(inputs.size());
    for (const Input& input : inputs) devices.push_back(step::device_of(input.path));
    if (device_)
      std::erase_if(inputs, [&](const Input& input) { return step::device_of(input.path) != device_; });
    if (!inputs.empty()) return inputs;
    throw Error(
        "The file <parsed step trace time file> not found.",
        devices.empty()
            ? fmt::format("There is no training_trace*, step_trace_raw_*_detail_time.csv or capture at {}.",
                          paths_.front())
            : fmt::format("The devices in {} are: {}.", paths_.front(), fmt::join(devices, ", ")));
  }

  [[nodiscard]] Query query_for(const step::StepTable& table) const {
    if (mode_ && mode_ != "step" && mode_ != "proc")
      throw UsageError("Param value error. Invalid mode.", "--mode takes step or proc.");
    Query query;
    if (step_) query.row = parse_count(*step_);
    if (step_ && (!query.row || *query.row > table.size()))
      throw UsageError(fmt::format("The step num must be in [0, {}]", table.size()),
                       "0 is the average step.");
    if (phase_) query.column = table.columns().find(*phase_);
    if (phase_ && !query.column)
      throw UsageError("Param value error. Invalid proc_name.", phase_advice(table));
    if (time_type_ && time_type_ != "realtime" && time_type_ != "systime")
      throw UsageError("Param value error. Invalid time_type.", "--time-type takes realtime or systime.");
    if (mode_ == "proc" && !phase_)
      throw UsageError("Param value error. Mode proc needs a proc_name.", phase_advice(table));

    if (time_type_ == "systime") query.type = step::TimeType::systime;
    if (mode_ == "step") query = {.row = query.row.value_or(0), .type = query.type};
    return query;
  }

  static std::string phase_advice(const step::StepTable& table) {
    std::string names;
    for (const step::Interval& phase : table.columns().phases)
      names += table.columns().names[phase.duration] + ", ";
    return fmt::format("--phase takes {}or another column.", names);
  }

  void warn(const Input& input, const Recording& recording) {
    const std::string name = display_name(input);
    has_problems_ = has_problems_ || !recording.problems.empty();
    warn_of_problems(name, recording.problems);
    for (const auto* warnings : {&input.warnings, &recording.warnings}) {
      for (Text warning : *warnings) print_warning(fmt::format("{}: {}", name, warning));
    }
  }

  void print_heading(Text name, Text remark) {
    const std::size_t room = terminal_width() - std::min(terminal_width(), remark.size());
    print(fmt::format("{}{}{}\n", std::exchange(has_printed_, true) ? "\n" : "",
                      styled(shortened(printable(name), room), "1"), remark));
  }

  void show(const Input& input, const Recording& recording, bool is_one_of_several) {
    const auto& details = recording.result<step::Details>();
    const Query query = query_for(*details.table);
    const std::string name = display_name(input);
    warn(input, recording);
    if (!json_) {
      print_text(name, details, query);
      return;
    }
    Json head = Json::object();
    if (is_one_of_several) head = {{"input", name}, {"device", details.origin.device}};
    print_json(std::move(head), *details.table, query);
  }

  void print_text(Text name, const step::Details& details, const Query& query) {
    const step::StepTable& table = *details.table;
    print_heading(name, fmt::format(": {}{}", counted(table.size(), "step"),
                                    query.type == step::TimeType::systime ? ", in counts of 10 ns" : ""));
    if (query.column) {
      print(step_series_text(table, *query.column, query.row, query.type));
    } else {
      print(query.row ? step_graph_text(table, *query.row, query.type)
                      : step_summary_text(details, query.type));
    }
  }

  void print_json(Json head, const step::StepTable& table, const Query& query) const {
    if (query.column) {
      print_step_series(std::move(head), table, *query.column, query.row, query.type);
      return;
    }
    head.update(query.row ? step_graph_json(table, *query.row, query.type)
                          : step_summary_json(table, has_2020_shape_, query.type));
    print(json_text(head) + '\n');
  }

  std::vector<std::string> paths_;
  std::optional<std::string> step_;
  std::optional<std::string> phase_;
  std::optional<std::string> device_;
  std::optional<std::string> mode_;
  std::optional<std::string> time_type_;
  ReportOptions options_;
  Budget budget_;
  bool json_ = false;
  bool has_2020_shape_ = false;
  bool strict_ = false;
  bool has_problems_ = false;
  bool has_printed_ = false;
};

}  // namespace

std::unique_ptr<Command> make_steps_command() { return std::make_unique<StepsCommand>(); }

}  // namespace ada::cli
