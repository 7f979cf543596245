#include "grammars/capture/trace_json.hpp"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "core/text/hash.hpp"
#include "core/text/text_buffer.hpp"
#include "grammars/capture/trace_framing.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::capture {
namespace {

namespace json = simdjson::ondemand;

// `key` points behind the opening quote, into padded text.
template <std::size_t Size>
bool is_key(const char* key,
            const char (&name)[Size]) {  // NOLINT(*-avoid-c-arrays): a literal has its length
  return std::memcmp(key, name, Size - 1) == 0 && key[Size - 1] == '"';
}

// A scalar as it is written. Its value is not consumed, so the parser passes over it later.
[[gnu::always_inline]] inline std::string_view token_of(json::value& value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && is_json_space(token.back())) token.remove_suffix(1);
  return token;
}

std::string_view without_quotes(std::string_view token) {
  return token.size() > 1 && token.front() == '"' ? token.substr(1, token.size() - 2) : token;
}

[[gnu::noinline]] Nanos nanos_with_exponent(std::string_view text) {
  double micros = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), micros);
  const bool fits = error == std::errc{} && end == text.data() + text.size() && micros >= 0 &&
                    micros < to_micros(forever / 2);
  return fits ? std::llround(micros * microsecond) : TraceEvent::absent;
}

// From decimal microseconds, exactly: further decimals are cut off.
Nanos nanos_in(std::string_view token) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits whole;
  if (!grammar::x3::parse(at, end, grammar::digits, whole) || whole.value >= forever / 2 / microsecond)
    return TraceEvent::absent;
  Nanos time = whole.value * microsecond;
  if (at != end && *at == '.') {
    for (Nanos unit = 100; ++at != end && grammar::is_digit(*at); unit /= 10) time += unit * (*at - '0');
  }
  return at == end ? time : nanos_with_exponent(text);
}

std::int64_t count_in(std::string_view token) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits number;
  return grammar::x3::parse(at, end, grammar::digits, number) && at == end ? number.value
                                                                           : TraceEvent::absent;
}

// An id may be any text. A number stands for itself, which keeps ids nearly in order.
std::int64_t id_in(std::string_view token) {
  const std::int64_t number = count_in(token);
  return number != TraceEvent::absent ? number
                                      : static_cast<std::int64_t>(hash_of(without_quotes(token)) >> 1);
}

// These differ from event to event, and would each make a kind of span.
bool is_serial(std::string_view name) {
  constexpr auto serials = std::to_array<std::string_view>(
      {"Sequence number", "Fwd thread id", "flops", "Thread Id", "Batch Id", "Total Cycle"});
  return name.ends_with(" id") || name.ends_with("_id") || name == "id" || name.ends_with("ask Id") ||
         name.ends_with(')') || std::ranges::find(serials, name) != serials.end();
}

}  // namespace

class EventParser::Impl {
 public:
  explicit Impl(EventDetails details) : details_(details) {}

  [[gnu::flatten]] bool parse(std::string_view events, const EventHandler& handle) {
    text_.clear();
    char* begin = text_.room_for(events.size() + 2 + simdjson::SIMDJSON_PADDING);
    text_.advance_to(put(put(put(begin, "["), events), "]"));
    const std::size_t size = text_.size();
    std::memset(begin + size, ' ', simdjson::SIMDJSON_PADDING);
    // Growing in large steps spares allocations, as each block is a little longer or shorter.
    if (parser_.capacity() < size && failed(parser_.allocate(size + (size / 8)))) throw std::bad_alloc();

    json::document document;
    json::array array;
    if (failed(parser_.iterate(begin, size, size + simdjson::SIMDJSON_PADDING).get(document)) ||
        failed(document.get_array().get(array)))
      return false;
    for (auto item : array) {
      json::object object;
      if (failed(item.get_object().get(object)) || !read_event(object)) return false;
      if (!is_skipped()) hand_over(handle);
    }
    return failed(document.current_location().error());  // nothing follows the array
  }

 private:
  static bool failed(simdjson::error_code code) { return code != simdjson::SUCCESS; }

  // Calls `read(key, value)` for each field until it fails.
  template <class Read>
  static bool for_each_field(json::object& object, Read read) {
    for (auto result : object) {
      json::field field;
      if (failed(std::move(result).get(field)) || !read(field.key().raw(), field.value())) return false;
    }
    return true;
  }

  // Numbers stay text for now: most events are of a kind that nobody wants, and say so last.
  bool read_event(json::object& object) {
    event_ = {};
    tokens_ = {};
    arguments_.clear();
    return for_each_field(object, [this](const char* key, json::value& value) {
      if (is_key(key, "name")) return read_text(value, event_.name);
      if (is_key(key, "ph")) return read_text(value, tokens_.phase);
      if (is_key(key, "ts")) return read_token(value, tokens_.start);
      if (is_key(key, "pid")) return read_token(value, tokens_.pid);
      if (is_key(key, "tid")) return read_token(value, tokens_.tid);
      if (is_key(key, "dur")) return read_token(value, tokens_.duration);
      if (is_key(key, "cat")) return read_text(value, event_.category);
      if (is_key(key, "id")) return read_token(value, tokens_.id);
      return is_key(key, "args") ? read_args(value) : pass_over(value);
    });
  }

  bool read_args(json::value& args) {
    if (!args.raw_json_token().starts_with('{')) return pass_over(args);
    json::object object;
    return !failed(args.get_object().get(object)) &&
           for_each_field(object, [this](const char* key, json::value& value) {
             if (is_key(key, "Call stack")) return read_token(value, event_.quoted_stack);
             if (is_key(key, "name") || is_key(key, "labels")) return read_text(value, event_.label);
             if (is_key(key, "Task Type")) return read_text(value, event_.task_type);
             if (is_key(key, "correlation_id")) return read_count(value, event_.correlation);
             if (is_key(key, "dst rank")) return read_count(value, event_.peer);
             if (is_key(key, "data_type")) return read_text(value, event_.data_type);
             if (is_key(key, "count")) return read_count(value, event_.count);
             if (!details_.arguments && !details_.counters) return pass_over(value);
             return read_text(value, arguments_.emplace_back(Argument{{key, std::strchr(key, '"')}}).value);
           });
  }

  static bool is_container(std::string_view token) {
    return token.starts_with('{') || token.starts_with('[');
  }

  // The parser would skip any depth, and unequal brackets too.
  bool pass_over(json::value& value) const {
    const std::string_view token = value.raw_json_token();
    if (!is_container(token)) return true;
    const std::string_view rest(token.data(), text_.view().data() + text_.size());
    return scan_value(rest, 2).outcome == Scanned::Outcome::whole;
  }

  bool read_token(json::value& value, std::string_view& token) const {
    token = token_of(value);
    if (!is_container(token)) return true;
    token = {};
    return pass_over(value);
  }

  bool read_count(json::value& value, std::int64_t& count) const {
    count = count_in(token_of(value));
    return pass_over(value);
  }

  bool read_text(json::value& value, std::string_view& text) const {
    if (!read_token(value, text)) return false;
    if (text.starts_with('"') && text.find('\\') != std::string_view::npos)
      return !failed(value.get_string().get(text));
    text = text == "null" ? std::string_view() : without_quotes(text);
    return true;
  }

  [[nodiscard]] bool is_skipped() const {
    if (tokens_.phase == "C") return !details_.counters;
    return (tokens_.phase == "s" || tokens_.phase == "f") && event_.category != "HostToDevice";
  }

  void hand_over(const EventHandler& handle) {
    event_.phase = tokens_.phase.size() == 1 ? tokens_.phase.front() : '\0';
    event_.pid = id_in(tokens_.pid);
    event_.tid = tokens_.tid.empty() ? 0 : id_in(tokens_.tid);
    event_.start = nanos_in(tokens_.start);
    if (event_.phase == 'X') {
      event_.duration = nanos_in(tokens_.duration);
      std::erase_if(arguments_, [](const Argument& argument) { return is_serial(argument.name); });
    } else {
      event_.flow = static_cast<std::uint64_t>(id_in(tokens_.id));
    }
    handle(event_, arguments_);
  }

  struct Tokens {
    std::string_view phase, pid, tid, start, duration, id;
  };

  EventDetails details_;
  json::parser parser_;
  TextBuffer text_;

  TraceEvent event_;
  Tokens tokens_;
  EventArguments arguments_;
};

EventParser::EventParser(EventDetails details) : impl_(std::make_unique<Impl>(details)) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view events, const EventHandler& handle) {
  return impl_->parse(events, handle);
}

std::string unquoted(std::string_view quoted) {
  const nlohmann::json value = nlohmann::json::parse(quoted, nullptr, false);
  return value.is_string() ? value.get<std::string>() : std::string();
}

}  // namespace ada::capture
