#pragma once

#include <memory>
#include <string>

#include "grammars/chrome_trace/event.hpp"

namespace ada::chrome_trace {

// Parses the first event of each layout with simdjson, and takes later ones apart by that layout.
class EventParser {
 public:
  explicit EventParser(const Selection& selection);
  EventParser(const EventParser&) = delete;
  EventParser& operator=(const EventParser&) = delete;
  ~EventParser();

  // `events` are objects with commas between them. Returns whether all of it is that; if not, `handle` may
  // have had some of them.
  bool parse(std::string_view events, const EventHandler& handle);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ada::chrome_trace
