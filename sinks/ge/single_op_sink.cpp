#include "sinks/ge/single_op_sink.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text/text.hpp"
#include "sinks/tables/summary_csv.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/ge/launches.hpp"

namespace ada::ge {
namespace {

std::string_view name_of(ExecutionType type) {
  constexpr auto names =
      std::to_array<std::string_view>({"", "subgraph", "aicore_atomic_clean", "aicore_single_op",
                                       "aicore_type_3", "aicpu_single_op", "aicpu_type_3", "others"});
  return names[static_cast<std::size_t>(type)];
}

// Executions by what they launch, and a summary for each such type.
class SingleOpSink : public Sink {
 public:
  explicit SingleOpSink(const ReportContext& context) : context_(context) {}

  void take(RowBatch batch, Piece& /*piece*/) override {
    for (const Row& row : batch.rows) {
      if (row.category == 0) continue;
      Group& group = group_of(static_cast<ExecutionType>(row.category));
      if (row.opens_category) {
        add(group.executions, row);
        add(all_, row);
      }
      const auto [place, is_new] = group.places.try_emplace(row.event, group.events.size());
      if (is_new) group.events.push_back({std::string(context_.recording.catalog->events()[row.event])});
      add(group.events[place->second], row);
    }
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    if (groups_.empty()) {
      context_.warnings.emplace_back("single-op writes no files, because the dump has no [Execute] span");
      return;
    }
    std::string overview = "execution_type,count,count-percent,arg(us),total(us),time-percent\r\n";
    for (const Group& group : groups_) overview += overview_row(group.executions);
    open("single_op").write(overview + overview_row(all_));
    for (const Group& group : groups_)
      write_csv(event_table(group.events, whole_events), open(name_of(group.type)), exact_csv());
  }

 private:
  struct Group {
    ExecutionType type;
    EventTotal executions;
    std::vector<EventTotal> events;
    boost::unordered_flat_map<NameId, std::size_t> places;
  };

  void add(EventTotal& sum, const Row& row) const {
    ++sum.count;
    sum.total += context_.filter.clipped(row).duration();
  }

  Group& group_of(ExecutionType type) {
    const auto known = std::ranges::find(groups_, type, &Group::type);
    return known != groups_.end() ? *known : groups_.emplace_back(Group{type, {std::string(name_of(type))}});
  }

  // A filter may have kept an execution's spans but not the [Execute] itself.
  [[nodiscard]] std::string overview_row(const EventTotal& row) const {
    if (row.count == 0) return {};
    return fmt::format("{},{},{},{},{},{}\r\n", row.event, row.count,
                       shortest_text(fraction(row.count, all_.count)),
                       shortest_text(average_micros(row.total, row.count)), micros_text(row.total),
                       shortest_text(&row == &all_ ? 1 : fraction(row.total, all_.total)));
  }

  [[nodiscard]] StagedFile& open(std::string_view kind) const {
    ReportFiles& files = context_.files;
    return files.open(fmt::format("single-op/{}", files.name(fmt::format("{}_summary", kind), ".csv")));
  }

  const ReportContext& context_;
  std::vector<Group> groups_;  // in order of first execution
  EventTotal all_{"all"};
};

}  // namespace

std::unique_ptr<Sink> make_single_op_sink(const ReportContext& context) {
  return std::make_unique<SingleOpSink>(context);
}

}  // namespace ada::ge
