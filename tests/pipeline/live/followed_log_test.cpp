#include "pipeline/live/followed_log.hpp"

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// One followed name, polled by hand.
struct Polled {
  Polled() { context.names.push_back({.path = path, .stem = "a", .folder = &path}); }

  bool poll(std::size_t descriptors = 10) { return log.poll(descriptors); }

  Scratch folder;
  std::string path = folder / "a.log";
  Strings dumps;
  std::string text;
  ReportOptions options;
  FollowHooks hooks{.on_recording =
                        [this](const Task& /*task*/, const Recording& dump, std::int64_t number) {
                          dumps.push_back(std::to_string(number) + (dump.is_cut ? " cut" : ""));
                        },
                    .listeners =
                        [this](const Task& /*task*/) {
                          return ReadListeners{.pass_text = [this](std::string_view more) { text += more; }};
                        },
                    .on_failure = [](const std::exception& failure) { FAIL_CHECK(failure.what()); }};
  FollowContext context{.options = options, .hooks = hooks, .space = SortSpace({})};
  FollowedLog log{0, context};
};

GeLog span_at(Nanos start) { return GeLog().span("Add", "Tiling", start, start + 5); }

}  // namespace

TEST_CASE("a dump that was handed over as cut is read again if its file grows, and its text is not") {
  Polled polled;
  CHECK_FALSE(polled.poll());
  write_file(polled.path, "one\n" + span_at(0).dump() + GeLog::header(2) + span_at(10).records());
  CHECK(polled.poll());
  std::filesystem::rename(polled.path, polled.folder / "old");
  write_file(polled.path, span_at(20).dump());
  polled.poll();
  append_file(polled.folder / "old", std::string(GeLog::end_marker) + "two\n");
  polled.poll();
  CHECK(polled.dumps == Strings{"0", "1 cut", "2", "1"});
  CHECK(polled.text == "one\ntwo\n");
}

TEST_CASE("a deleted file is let go once the new one grows") {
  Polled polled;
  write_file(polled.path, "one\n");
  polled.poll();
  std::filesystem::remove(polled.path);
  write_file(polled.path, "two\n");
  polled.poll();
  CHECK(polled.context.file_owners.size() == 2);
  append_file(polled.path, "three\n");
  polled.poll();
  CHECK(polled.context.file_owners.size() == 1);
}

TEST_CASE("the files that a name has had are bounded, and empty ones go first") {
  Polled polled;
  write_file(polled.path, "one\n");
  for (int i = 0; i < 30; ++i) {
    polled.poll(5);
    std::filesystem::rename(polled.path, polled.folder / std::to_string(i));
    write_file(polled.path, "");
  }
  append_file(polled.folder / "0", "two\n");
  polled.poll(5);
  CHECK(polled.context.file_owners.size() == 5);
  CHECK(polled.text == "one\ntwo\n");
}

}  // namespace ada::test
