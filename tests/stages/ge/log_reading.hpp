#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "stages/ge/reader.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

// "rank 1: [Add] 250, [Mul] 90; damaged_lines 1 at 7", with the spans in report order.
inline std::string describe_dump(Recording& dump) {
  std::string text = dump.rank ? fmt::format("rank {}:", *dump.rank) : dump.process + ':';
  dump.spans.finish();
  for (auto span = dump.spans.cursor(); span; span.advance()) {
    text += fmt::format("{} {} {}", text.ends_with(':') ? "" : ",",
                        dump.catalog->ops[dump.catalog->kinds()[span->kind].op], span->end - span->start);
  }
  for (const Problem& problem : dump.problems)
    text += fmt::format("; {} {} at {}", problem.kind->key, problem.count, problem.first_line);
  return text;
}

// Takes a log through a reader's steps on one thread, `block_size` bytes at a time.
struct LogReading {
  explicit LogReading(std::string_view log, std::size_t block_size = 1 << 20, Flow flow = Flow::running) {
    SortSpace space{Budget{}};
    const auto take = [this](Recording& dump) {
      dumps.push_back(describe_dump(dump));
      overtaken.push_back(dump.overtaken);
    };
    const auto reader =
        ge::make_reader(space, take, {.pass_text = [this](std::string_view text) { other_text += text; }});
    const auto batch = reader->make_batch();
    std::string pending;
    for (std::size_t repeated = 0; !log.empty() || pending.size() > repeated;) {
      const std::string_view more = log.substr(0, block_size);
      log.remove_prefix(more.size());
      pending += more;
      const Cut cut = more.empty() ? Cut{.length = pending.size()} : reader->cut(pending, flow);
      if (cut.length <= repeated) continue;
      reader->parse({std::string_view(pending).substr(0, cut.length), repeated}, *batch);
      reader->take(*batch);
      pending.replace(0, cut.length, cut.repeat);
      repeated = cut.repeat.size();
    }
    dumps_before_the_end = dumps.size();
    reader->finish();
  }

  Strings dumps;  // in the order of handing over
  std::vector<std::size_t> overtaken;
  std::size_t dumps_before_the_end = 0;
  std::string other_text;
};

}  // namespace ada::test
