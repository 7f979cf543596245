#pragma once

#include <memory>
#include <span>
#include <string>

#include "grammars/chrome_trace/event.hpp"

namespace ada::chrome_trace {

// Parses events with simdjson, whose header is slow to compile and so stays in one file.
class EventParser {
 public:
  explicit EventParser(const Selection& selection);
  EventParser(const EventParser&) = delete;
  EventParser& operator=(const EventParser&) = delete;
  ~EventParser();

  // `events` are objects with commas between them. Returns whether all of it is that; if not, `handle` may
  // have had some of them.
  bool parse(std::string_view events, const EventHandler& handle);

  // The same without a copy, for a Block's bytes from the comma before its first event.
  bool parse_in_place(std::span<char> events, const EventHandler& handle);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ada::chrome_trace
