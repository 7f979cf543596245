#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "grammars/common/framing.hpp"

// Where the events of a JSON timeline begin and end. The file is usually one line of many gigabytes.
namespace ada::chrome_trace {

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

constexpr std::string_view without_space(std::string_view text) {
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  return text;
}

// Guesses the end of the last whole event, at `}, {"`. The guess is wrong within a string or a nested array,
// and the block then fails to parse by itself.
Cut cut_between_events(std::string_view pending);

// Of a block that begins after a right guess: where the comma before its events is. Nothing if it does not
// look so.
std::optional<std::size_t> comma_before_events(std::string_view block);

// Whether a file or stream that begins so is a trace. Nothing if it is too short to tell.
std::optional<bool> begins_trace(std::string_view head);

struct Scanned {
  enum class Outcome : std::uint8_t { whole, unfinished, damaged };

  Outcome outcome;
  std::size_t length = 0;  // if it is whole
};

// Finds the end of the object, array or string at the front, which lies `depth` levels deep already. One that
// is over the limits on size and depth is damaged.
Scanned scan_value(std::string_view text, std::size_t depth = 0);

// Goes through a file event by event, wherever its blocks are cut and whatever damage it has. It is the slow
// way, for the first and the last block and for those that fail to parse by themselves.
class EventSplitter {
 public:
  // Returns whether the text is an event.
  using EventTaker = std::function<bool(std::string_view)>;

  struct Faults {
    std::int64_t damaged_events = 0;
    std::int64_t further_documents = 0;
    bool is_unclosed = false;  // the array of events has no proper end
    bool is_empty = false;
    bool is_other_json = false;  // or no JSON: there is no array of events
  };

  // If set, it gets the outer object's other keys and their values, but for those that are too long.
  std::function<void(std::string_view key, std::string_view value)> take_key;

  // Whether all that it has been fed ends with a whole event, so that the next block may go the quick way.
  [[nodiscard]] bool is_after_event() const { return state_ == State::after_event && pending_.empty(); }

  void feed(std::string_view text, const EventTaker& take);
  Faults finish(const EventTaker& take);

 private:
  enum class State : std::uint8_t {
    start,
    keys,
    in_value,  // of one of those
    before_event,
    after_event,
    after_comma,
    in_damage,
    after_document,
    ignoring
  };

  // Each takes something off the front, and returns false if it needs more text.
  bool step(std::string_view& text, const EventTaker& take);
  bool open_document(std::string_view& text);
  bool pass_key(std::string_view& text);
  bool pass_value(std::string_view& text);
  bool take_event(std::string_view& text, const EventTaker& take);
  bool pass_damage(std::string_view& text);
  bool give_up();

  // A value of the outer object, which may have any length.
  struct OtherValue {
    std::string key;
    std::string text;
    std::size_t depth = 0;
    bool is_in_string = false;
    bool is_escaped = false;

    // How much of `more` is still of it.
    std::size_t pass(std::string_view more);
  };

  State state_ = State::start;
  OtherValue value_;
  std::string pending_;
  bool is_in_object_ = false;
  bool has_events_ = false;
  bool has_ended_ = false;
  Faults faults_;
};

}  // namespace ada::chrome_trace
