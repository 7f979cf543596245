#include "grammars/capture/communication_json.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"
#include "grammars/capture/job_step_times.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

namespace communication = capture::communication;

std::vector<std::string> entries_in(std::string_view text, std::size_t piece) {
  std::vector<std::string> entries;
  communication::EntryScanner scanner([&](const communication::Entry& entry) {
    entries.push_back(fmt::format("{}|{}|{}|{}", entry.step, entry.name, entry.group, entry.body));
  });
  for (std::size_t at = 0; at < text.size(); at += piece) scanner.feed(text.substr(at, piece));
  scanner.finish();
  return entries;
}

}  // namespace

TEST_CASE("communication.json gives the same entries in pieces of any size, and any cut is noticed") {
  const std::string text =
      "\xEF\xBB\xBF"
      R"({"step7": {"p2p": {}, "collective": {
    "a@12": {"x": {"}\"\\": [1, 2]}}, "Total Op Info": {}}}, "step": {"p2p": {"b": {}}}})";
  for (std::size_t piece = 1; piece < text.size(); ++piece) {
    CHECK(entries_in(text, piece) ==
          std::vector<std::string>{R"(7|a|12|{"x": {"}\"\\": [1, 2]}})", "7|Total Op Info||{}", "|b||{}"});
    CHECK_THROWS_AS(entries_in(text.substr(0, piece), 5), ContentError);
  }
  CHECK_THROWS_AS(entries_in("[]", 5), ContentError);
}

TEST_CASE("an op's times keep their nanoseconds, and impossible ones are refused") {
  communication::BodyParser parser;
  const auto time = [&](std::string_view elapsed) {
    return parser.op_time(fmt::format(
        R"json({{"Communication Time Info": {{"Start Timestamp(us)": 1700000000000000.25, "Elapse Time(ms)": {}}}}})json",
        elapsed));
  };
  const communication::OpTime op = time("1.000003").value_or(communication::OpTime());
  CHECK(op.start == 1'700'000'000'000'000'250);
  CHECK(op.duration == 1'000'003);
  for (const char* wrong : {"-1", "1e300", "NaN", "\"1\""}) CHECK_FALSE(time(wrong));
  CHECK_FALSE(parser.transfers(R"({"0": {}})"));
}

TEST_CASE("a group's id follows from its name") {
  CHECK(communication::group_id("group_name_0") == "5862276093215481612");
}

TEST_CASE("the vendor's step times read the same after a spreadsheet has saved them") {
  for (const char* text : {"Step,Computing,Free\n13,400448.2599999992,-1e-9\n",
                           "\xEF\xBB\xBFStep;Computing;Free\r\n13,0;400448,26;0\r\n"}) {
    const capture::VendorStep step = capture::parse_step_times(text).at(0);
    CHECK(step.step == "13");
    CHECK(step.computing == 400'448'260);
    CHECK(step.free == 0);
  }
  CHECK_THROWS_WITH(capture::parse_step_times("Step,Computing,Free\n1,x,0\n"),
                    "line 2: Computing \"x\" is not a time");
}

}  // namespace ada::test
