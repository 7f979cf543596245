#include "grammars/ge/labels.hpp"

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr std::string_view after_label = "1700000000000000000 7 [A] [B] End";

std::string before_record(std::string_view text) { return std::string(text).append(after_label); }

}  // namespace

TEST_CASE("a rank label may follow time stamps, containers' prefixes and colour codes") {
  for (const auto* text :
       {"[rank3]:", "[default3]:", "[1,3]<stdout>:", "[3]<stdout>:", "[job@1,3]<stdout>: ", "3: ", "   3: ",
        "\xEF\xBB\xBF[rank3]:", "\x1b[1;32m3: ", " \x1b[32m3: ", "2026-01-05 10:00:00,123 [rank3]:",
        "2026-01-05T10:00:00.123456789Z stdout F [default3]:", "[2026/01/05 10:00:00] [rank3]:",
        "Sat Dec  6 05:17:03 2026[1,3]<stdout>:", "[Sat Dec 26 05:17:03 2026][prterun-n1-7@1,3]<stdout>: ",
        "\x1b[36mtrain-job-1  | \x1b[0m[rank3]:", "[pod/train-0/main] 2026-01-05T10:00:00+08:00 [rank3]:"}) {
    CAPTURE(text);
    const std::string line = before_record(text);
    const ge::Label label = ge::leading_label(line);
    CHECK(label.stream == 3);
    CHECK(line.substr(label.end) == after_label);
  }
}

TEST_CASE("a label after any other text counts too, unless it is srun's") {
  const std::string line = before_record("INFO [main] (a) trainer: [rank3]:");
  CHECK(ge::leading_label(line).stream == ge::unlabelled);
  CHECK(ge::find_label(line).stream == 3);
  CHECK(ge::find_label(line).follows_other_text);
  CHECK(ge::find_label(before_record("10:00:00 3: ")).stream == ge::unlabelled);
}

TEST_CASE("times, names and what follows a CR or an item are no labels") {
  for (const auto* text : {"", "12:30:45 ", "1700000000: ", "[3] ", "[rank1234567]:", "(rapid=3) ",
                           "50%\r[rank3]:", "5 7 [rank3]:x] [B] End ", "Profiling dump end [rank3]:"}) {
    CAPTURE(text);
    CHECK(ge::find_label(before_record(text)).stream == ge::unlabelled);
  }
}

TEST_CASE("Ray's and vLLM's labels name a process, and no rank") {
  for (const Strings& pair :
       Rows{{"(pid=7) ", "pid=7"},
            {"(RayWorkerWrapper pid=7, ip=192.0.2.7) ", "RayWorkerWrapper pid=7, ip=192.0.2.7"},
            {"\x1b[2m\x1b[36m(MapWorker(MapBatches(f)) pid=7)\x1b[0m ", "MapWorker(MapBatches(f)) pid=7"},
            {"\x1b[1;36m(VllmWorker rank=0 pid=7)\x1b[0;0m ", "VllmWorker rank=0 pid=7"},
            {"(EngineCore_DP0 pid=1)\x1b[0;0m \x1b[36m(Worker pid=7) ", "Worker pid=7"},
            {"(12:00:01) (Worker pid=7) ", "Worker pid=7"}}) {
    const std::string line = before_record(pair[0]);
    const ge::Label label = ge::find_label(line);
    CHECK(label.process == pair[1]);
    CHECK_FALSE(ge::rank_of(label.stream));
    CHECK(ge::leading_label(ge::text_of(label)).process == pair[1]);
  }
}

TEST_CASE("a tag is found inside a name or a number, with its time stamp") {
  for (const std::string tag : {"[1,3]<stdout>:", "[3]<stdout>:", "Sat Dec 26 05:17:03 2026[1,3]<stdout>:"}) {
    for (const std::string before : {"", "16682424", "0 [Add] [OpE", "a <std> [b] Pro"}) {
      const std::string text = before + tag + " x";
      const ge::Tag found = ge::find_tag(text).value_or(ge::Tag{});
      CHECK(found.text == tag);
      CHECK(found.stream == 3);
    }
  }
  CHECK(ge::find_tag("a[1,3]<stderr>:").value_or(ge::Tag{}).stream == ge::first_stderr + 3);
  CHECK(ge::rank_of(ge::first_stderr + 3) == 3);
  CHECK_FALSE(ge::find_tag("[1,x]<stdout>: [1,3]<stdin>: <stdout>:"));
}

}  // namespace ada::test
