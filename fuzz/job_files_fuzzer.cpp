#include "fuzz/harness.hpp"
#include "grammars/capture/communication_json.hpp"
#include "grammars/capture/job_step_times.hpp"

namespace ada::fuzz {

void try_bytes(std::string_view bytes) {
  namespace communication = capture::communication;
  if (!bytes.starts_with('{')) {
    capture::parse_step_times(bytes);
    return;
  }
  communication::BodyParser parser;
  communication::EntryScanner scanner([&](const communication::Entry& entry) {
    parser.op_time(entry.body);
    parser.transfers(entry.body);
  });
  scanner.feed(bytes.substr(0, bytes.size() / 2));
  scanner.feed(bytes.substr(bytes.size() / 2));
  scanner.finish();
}

}  // namespace ada::fuzz
