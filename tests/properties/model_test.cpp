// The real binary, however it is tuned, against the naive model.
#include "tests/properties/model.hpp"

#include <array>
#include <cmath>
#include <set>
#include <span>

#include "tests/properties/generators.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// One run on a log.
class Conversion {
 public:
  Conversion(const std::string& log, Strings flags, const Strings& reporters = {}) {
    write_file(scratch_ / "a.log", log);
    flags.insert(flags.end(), {"a.log", "-o", "out", "--json"});
    for (const std::string& name : reporters) flags.push_back("--reporter=" + name);
    result_ = run(flags, {.cwd = scratch_.path()});
  }

  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] auto files() const { return read_files(scratch_ / "out"); }

  [[nodiscard]] Path report(const model::Recording& dump, const std::string& kind,
                            const char* extension = ".csv") const {
    const std::string stem = dump.rank ? "a_rank" + std::to_string(*dump.rank) : "a";
    return scratch_ / "out" / (stem + "_" + kind + "_" + std::to_string(dump.number) + extension);
  }

 private:
  Scratch scratch_;
  Result result_;
};

std::string micros(Nanos time) {
  std::string text = std::to_string(time / 1000) + "." + std::to_string(1000 + (time % 1000)).substr(1);
  while (text.ends_with('0') && !text.ends_with(".0")) text.pop_back();
  return text;
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

void check_counts(const model::Recording& dump, const std::vector<Json>& said) {
  const auto line = std::ranges::find_if(
      said, [&](const Json& one) { return one["rank"] == or_null(dump.rank) && one["dump"] == dump.number; });
  RC_ASSERT(static_cast<bool>(line != said.end()));
  const Json got{line->at("declared"), line->at("records"), line->at("spans"), line->at("problems")};
  const Json want{or_null(dump.declared), dump.records, dump.spans.size(), dump.problems};
  RC_ASSERT(got.dump() == want.dump());
}

void check_op_stat(const model::Recording& dump, const Rows& got) {
  Rows want{{"name", "event", "duration(us)"}};
  for (const model::Span& span : dump.spans) want.push_back({span.op, span.event, micros(span.duration())});
  RC_ASSERT(got == want);
}

void check_trace(const model::Recording& dump, const Json& trace) {
  const Nanos base = dump.spans.empty() ? 0 : dump.spans.front().start / day * day;
  Json want = Json::array();
  for (const model::Span& span : dump.spans) {
    want.push_back({{"name", span.logged_op.empty() ? span.event : span.logged_op + "@" + span.event},
                    {"ph", "X"},
                    {"pid", span.on_device() ? "Device" : "Host CPU"},
                    {"tid", span.on_device() ? 1 : span.thread},
                    {"ts", std::stod(micros(span.start - base))},
                    {"dur", std::stod(micros(span.duration()))}});
  }
  RC_ASSERT(trace.at("traceEvents").dump() == want.dump());
  RC_ASSERT(trace.value("baseTimeNanoseconds", Nanos{0}) == base);
}

void check_summary(const model::Recording& dump, const Rows& got) {
  Strings events;
  std::map<std::string, std::int64_t> counts;
  std::map<std::string, Nanos> totals;
  for (const model::Span& span : dump.spans) {
    if (span.on_device()) continue;
    if (counts[span.event]++ == 0) events.push_back(span.event);
    totals[span.event] += span.duration();
  }
  RC_ASSERT(column(got, "event") == events);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Strings& row = got[i + 1];
    const Nanos total = totals[events[i]];
    RC_ASSERT(row[1] == std::to_string(counts[events[i]]));
    RC_ASSERT(std::abs(std::stod(row[2]) - fraction(total, 1000 * counts[events[i]])) < 1e-12);
    RC_ASSERT(row[3] == micros(total));
    RC_ASSERT(std::stod(row[4]) == fraction(total, totals["[OpExecute]"]));
  }
}

void check_spans(const model::Recording& dump, const Rows& got) {
  RC_ASSERT(got.size() == dump.spans.size() + 1);
  const Rows columns{column(got, "op"),       column(got, "owner"),       column(got, "event"),
                     column(got, "start_ns"), column(got, "duration_ns"), column(got, "self_ns")};
  for (std::size_t i = 0; const model::Span& span : dump.spans) {
    Strings row;
    for (const Strings& cells : columns) row.push_back(cells[i]);
    const Strings want{span.op,
                       span.owner,
                       span.event,
                       std::to_string(span.start),
                       std::to_string(span.duration()),
                       std::to_string(span.self)};
    RC_ASSERT(row == want);
    ++i;
  }
}

void check_ops(const model::Recording& dump, const Rows& got) {
  std::map<Strings, std::array<Nanos, 3>> sums;
  for (const model::Span& span : dump.spans) {
    auto& [count, total, self] = sums[{span.owner, span.event}];
    ++count;
    total += span.duration();
    self += span.self;
  }
  std::set<Strings> want;
  for (const auto& [key, sum] : sums)
    want.insert({key[0], key[1], std::to_string(sum[0]), micros(sum[1]), micros(sum[2])});
  std::set<Strings> rows;
  for (const Strings& row : std::span(got).subspan(1)) rows.insert({row[0], row[1], row[3], row[4], row[5]});
  RC_ASSERT(rows == want);
}

void check_same(const Conversion& plain, const Conversion& tuned) {
  RC_ASSERT(tuned.result().status == plain.result().status);
  RC_ASSERT(tuned.result().out == plain.result().out);
  RC_ASSERT(tuned.result().err == plain.result().err);
  RC_ASSERT(tuned.files() == plain.files());
}

}  // namespace

TEST_CASE("dumps, pairing, order and attribution follow the model") {
  check_property(300, [] {
    const RoughLog log = *rough_logs();
    const Conversion conversion(log.text(), *tunings());
    const std::vector<model::Recording> dumps = model::dumps_of(log);
    RC_LOG() << conversion.result().err;
    RC_ASSERT(conversion.result().status == (dumps.empty() ? 1 : 0));
    const std::vector<Json> said = json_lines(conversion.result().out);
    RC_ASSERT(said.size() == dumps.size());
    for (const model::Recording& dump : dumps) {
      check_counts(dump, said);
      check_op_stat(dump, read_csv(conversion.report(dump, "op_stat")));
      check_trace(dump, read_json(conversion.report(dump, "tracing", ".json")));
      check_summary(dump, read_csv(conversion.report(dump, "summary")));
    }
  });
}

TEST_CASE("self time and owners follow the model") {
  check_property(200, [] {
    const RoughLog log = *rc::gen::oneOf(execution_logs(), execution_logs(), rough_logs());
    const Conversion conversion(log.text(), *tunings(), {"spans", "ops"});
    RC_LOG() << conversion.result().err;
    for (const model::Recording& dump : model::dumps_of(log)) {
      check_spans(dump, read_csv(conversion.report(dump, "spans")));
      check_ops(dump, read_csv(conversion.report(dump, "ops")));
    }
  });
}

TEST_CASE("the same bytes come out for any block size, thread count and budget") {
  check_property(100, [] {
    const Strings reporters{"single-op", "ops", "spans", "perfetto", "html"};
    const RoughLog log = *rc::gen::scale(4, rc::gen::oneOf(execution_logs(), rough_logs()));
    const Conversion plain(log.text(), {"-j1"}, reporters);
    const Conversion tuned(log.text(), *tunings(), reporters);
    RC_ASSERT(plain.result().status == (model::dumps_of(log).empty() ? 1 : 0));
    check_same(plain, tuned);
  });
}

TEST_CASE("the same bytes come out of a log that is torn anywhere, and has very long lines") {
  check_property(100, [] {
    std::string log = (*rough_logs()).text();
    for (const Tear& tear : *rc::gen::scale(0.15, rc::gen::container<std::vector<Tear>>(tears())))
      tear.apply(log);
    const Conversion plain(log, {"-j1"});
    const Conversion tuned(
        log, {"-j2", "--block-size", *rc::gen::elementOf(Strings{"509", "4096", "70001", "10000000"})});
    RC_ASSERT(plain.result().status <= 1);
    check_same(plain, tuned);
  });
}

}  // namespace ada::test
