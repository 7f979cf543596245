#include "grammars/chrome_trace/framing.hpp"

#include <algorithm>
#include <array>

#include "core/model/limits.hpp"
#include "core/text/text.hpp"

namespace ada::chrome_trace {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Whether `, {"` stands at the front, with any white space. Nothing if the text ends too soon.
std::optional<bool> leads_to_event(std::string_view text) {
  for (const char wanted : {',', '{', '"'}) {
    text = without_space(text);
    if (text.empty()) return std::nullopt;
    if (text.front() != wanted) return false;
    text.remove_prefix(1);
  }
  return true;
}

// Of the string that opens at `at`.
std::size_t closing_quote(std::string_view text, std::size_t at) {
  for (++at; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == '"') return at;
  }
  return nowhere;
}

bool may_follow_string(std::string_view rest) {
  rest = without_space(rest);
  return rest.empty() || rest.front() == ',' || rest.front() == ']' || rest.front() == ':' ||
         rest.front() == '}';
}

}  // namespace

Cut cut_between_events(std::string_view pending) {
  for (std::size_t at = pending.size(); at > 0 && (at = pending.rfind('}', at - 1)) != nowhere;) {
    if (leads_to_event(pending.substr(at + 1)) == true) return {.length = at + 1};
  }
  return {.length = pending.size() > limits::event_length.most ? pending.size() : 0};
}

std::optional<std::size_t> comma_before_events(std::string_view block) {
  if (block.size() > limits::event_length.most || !block.ends_with('}') || leads_to_event(block) != true)
    return std::nullopt;
  return block.find(',');
}

std::optional<bool> begins_trace(std::string_view head) {
  constexpr std::size_t enough = 4096;
  if (byte_order_mark.starts_with(head)) return std::nullopt;
  const std::string_view text =
      without_space(head.substr(head.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  const bool is_array = text.starts_with('[');
  const std::string_view object = is_array ? without_space(text.substr(1)) : text;
  if (!object.empty() && object.front() != '{') return false;
  const Scanned first = scan_value(object);
  const std::string_view start =
      first.outcome == Scanned::Outcome::whole ? object.substr(0, first.length) : object;
  if (start.find(is_array ? R"("ph")" : R"("traceEvents")") != nowhere) return true;
  if (first.outcome == Scanned::Outcome::unfinished && head.size() < enough) return std::nullopt;
  return false;
}

namespace {

// The brackets that are open within a value.
class Brackets {
 public:
  explicit Brackets(std::size_t outer_depth) : outer_depth_(outer_depth) {}

  [[nodiscard]] bool are_closed() const { return open_ == 0; }

  // False for a bracket that nests too deep, or that closes another kind.
  bool take(char c) {
    if (c == '{' || c == '[') {
      if (outer_depth_ + open_ >= closers_.size()) return false;
      closers_[open_++] = c == '{' ? '}' : ']';
    } else if (c == '}' || c == ']') {
      if (open_ == 0 || closers_[open_ - 1] != c) return false;
      --open_;
    }
    return true;
  }

 private:
  std::size_t outer_depth_;
  std::size_t open_ = 0;
  std::array<char, limits::json_depth.most> closers_{};
};

}  // namespace

Scanned scan_value(std::string_view text, std::size_t depth) {
  using enum Scanned::Outcome;
  const bool is_long = text.size() > limits::event_length.most;
  text = text.substr(0, limits::event_length.most);
  Brackets brackets(depth);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (!brackets.are_closed() && c != '"' && c < '[') continue;  // digits, commas and white space
    if (c == '"') {
      at = closing_quote(text, at);
      if (at == nowhere) break;
      if (!may_follow_string(text.substr(at + 1))) return {damaged};
    } else if (!brackets.take(c)) {
      return {damaged};
    }
    if (brackets.are_closed()) return {whole, at + 1};
  }
  return {is_long ? damaged : unfinished};
}

void EventSplitter::feed(std::string_view text, const EventTaker& take) {
  std::string_view rest = pending_ += text;
  do {
    if (state_ != State::in_value) rest = without_space(rest);
  } while (!rest.empty() && step(rest, take));
  pending_.erase(0, pending_.size() - rest.size());
}

EventSplitter::Faults EventSplitter::finish(const EventTaker& take) {
  has_ended_ = true;
  feed({}, take);
  faults_.is_empty = state_ == State::start;
  faults_.is_other_json = !faults_.is_empty && !has_events_;
  faults_.is_unclosed = faults_.is_unclosed || (has_events_ && state_ < State::after_document);
  return faults_;
}

bool EventSplitter::step(std::string_view& text, const EventTaker& take) {
  switch (state_) {
    case State::start:
      return open_document(text);
    case State::keys:
      return pass_key(text);
    case State::in_value:
      return pass_value(text);
    case State::in_damage:
      return pass_damage(text);
    case State::after_document:  // several files may have been put end to end
      if (text.front() == '[' || (is_in_object_ && text.front() == '{')) {
        ++faults_.further_documents;
        return open_document(text);
      }
      ++faults_.damaged_events;
      state_ = State::in_damage;
      return true;
    case State::ignoring:
      text.remove_prefix(text.size());
      return true;
    default:
      break;
  }
  if (text.front() == ']') {
    faults_.is_unclosed = faults_.is_unclosed || state_ == State::after_comma;
    state_ = is_in_object_ ? State::keys : State::after_document;
  } else if (text.front() == ',') {
    state_ = State::after_comma;
  } else {
    return take_event(text, take);
  }
  text.remove_prefix(1);
  return true;
}

bool EventSplitter::open_document(std::string_view& text) {
  if (text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
    return true;
  }
  if (byte_order_mark.starts_with(text)) return false;
  is_in_object_ = text.front() == '{';
  if (!is_in_object_ && text.front() != '[') return give_up();
  state_ = is_in_object_ ? State::keys : State::before_event;
  has_events_ = has_events_ || !is_in_object_;
  text.remove_prefix(1);
  return true;
}

// Takes a key of the outer object with its colon, or what stands between keys.
bool EventSplitter::pass_key(std::string_view& text) {
  if (text.front() == ',' || text.front() == '}') {
    if (text.front() == '}') state_ = has_events_ ? State::after_document : State::ignoring;
    text.remove_prefix(1);
    return true;
  }
  const Scanned key = text.front() == '"' ? scan_value(text) : Scanned{Scanned::Outcome::damaged};
  if (key.outcome == Scanned::Outcome::unfinished) return false;
  if (key.outcome == Scanned::Outcome::damaged) return give_up();
  const std::size_t value = text.find_first_not_of(": \n\r\t", key.length);
  if (value == nowhere) return text.size() > limits::event_length.most && give_up();
  value_ = {.key = std::string(text.substr(1, key.length - 2))};
  const bool opens_events = value_.key == "traceEvents" && text[value] == '[';
  has_events_ = has_events_ || opens_events;
  state_ = opens_events ? State::before_event : State::in_value;
  text.remove_prefix(value + (opens_events ? 1 : 0));
  return true;
}

std::size_t EventSplitter::OtherValue::pass(std::string_view more) {
  for (std::size_t at = 0; at < more.size(); ++at) {
    const char c = more[at];
    if (is_in_string) {
      is_in_string = is_escaped || c != '"';
      is_escaped = !is_escaped && c == '\\';
    } else if (depth == 0 && (c == ',' || c == '}' || c == ']')) {
      return at;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    } else {
      is_in_string = c == '"';
    }
  }
  return more.size();
}

bool EventSplitter::pass_value(std::string_view& text) {
  const std::size_t length = value_.pass(text);
  if (value_.text.size() <= limits::event_length.most) value_.text += text.substr(0, length);
  text.remove_prefix(length);
  if (text.empty()) return false;
  if (take_key && value_.text.size() <= limits::event_length.most) take_key(value_.key, value_.text);
  state_ = State::keys;
  return true;
}

bool EventSplitter::take_event(std::string_view& text, const EventTaker& take) {
  const Scanned event = text.front() == '{' ? scan_value(text) : Scanned{Scanned::Outcome::damaged};
  if (event.outcome == Scanned::Outcome::unfinished && !has_ended_) return false;
  if (event.outcome == Scanned::Outcome::whole && take(text.substr(0, event.length))) {
    text.remove_prefix(event.length);
    state_ = State::after_event;
  } else {
    ++faults_.damaged_events;
    state_ = State::in_damage;
  }
  return true;
}

// Goes on at the next `, {"`.
bool EventSplitter::pass_damage(std::string_view& text) {
  for (std::size_t comma = 0; (comma = text.find(',', comma)) != nowhere; ++comma) {
    const std::optional<bool> leads = leads_to_event(text.substr(comma));
    if (leads == false || (!leads && text.size() - comma > limits::event_length.most)) continue;
    text.remove_prefix(comma);
    if (leads) state_ = State::after_event;
    return leads.has_value();
  }
  text.remove_prefix(text.size());
  return false;
}

bool EventSplitter::give_up() {
  faults_.is_unclosed = faults_.is_unclosed || has_events_;
  state_ = State::ignoring;
  return true;
}

}  // namespace ada::chrome_trace
