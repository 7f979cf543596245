#include "pipeline/formats/format.hpp"

#include <array>

#include "grammars/ge/events.hpp"
#include "sinks/ge/single_op_sink.hpp"
#include "stages/ge/reader.hpp"

namespace ada::ge {
namespace {

std::vector<Input> find_logs(const std::filesystem::path& path) {
  std::error_code reported_on_reading;
  if (std::filesystem::is_directory(path, reported_on_reading)) return {};
  return {log_input(path)};
}

std::unique_ptr<Reader> make_log_reader(const ReadContext& context) {
  return make_reader(context.space, context.handle, context.listeners);
}

void amend_op(std::string_view event, OpTable::Entry& entry) {
  if (traits_of(event).on_device) entry.is_ranked = false;
}

}  // namespace

const Format& format() {
  static constexpr auto own =
      std::to_array<Reporter>({{.name = "single-op", .make = make_single_op_sink, .rows = Rows::attributed}});
  static constexpr auto basic = std::to_array<std::string_view>({"trace", "summary", "opstat"});
  static constexpr Format log{.name = "ge",
                              .find = find_logs,
                              .make_reader = make_log_reader,
                              .own_reporters = own,
                              .basic_reporters = basic,
                              .whole_events = whole_events,
                              .amend_reported_op = amend_op,
                              .numbers_dumps = true,
                              .is_merged_first = true};
  return log;
}

}  // namespace ada::ge
