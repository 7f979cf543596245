#pragma once

#include "cli/commands/arguments.hpp"
#include "core/io/budget.hpp"
#include "core/model/error.hpp"
#include "sinks/output/report_options.hpp"

// Groups of options that several commands take.
namespace ada::cli {

// -j, --memory, --temp-dir. Also sets the defaults. A --temp-dir that cannot be used ends the command at its
// start, unless there is an `on_failure` to take the error.
void declare_budget(Arguments& arguments, Budget& budget, std::function<void(const Error&)> on_failure = {});

// --from, --to, --op, --event, --min-duration, --dump, --gc-threshold.
void declare_filters(Arguments& arguments, ReportOptions& options);

// --reporter, and the options of single reports.
void declare_reports(Arguments& arguments, ReportOptions& options);

void declare_step_layout(Arguments& arguments, ReportOptions& options);
void declare_top(Arguments& arguments, std::size_t& top);

// -o, with the abbreviations that the Python tool took.
void declare_output(Arguments& arguments, const std::string& value_name, const std::string& help,
                    std::optional<std::filesystem::path>& output);

}  // namespace ada::cli
