#include "grammars/capture/trace_json.hpp"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <deque>
#include <utility>

#include "core/text/hash.hpp"
#include "core/text/text_buffer.hpp"
#include "grammars/capture/trace_framing.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::capture {
namespace {

namespace json = simdjson::ondemand;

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

// A token lies in the padded text and no digit follows it, so even a short one is read as a whole word.
bool take_digits(const char*& at, const char* end, grammar::Digits& digits) {
  return grammar::x3::parse(at, end + sizeof(std::uint64_t), grammar::digits, digits) && at <= end;
}

// From decimal microseconds, exactly: further decimals are cut off.
[[gnu::flatten]] Nanos nanos_in(std::string_view token) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits whole;
  if (!take_digits(at, end, whole) || whole.value >= forever / 2 / microsecond) return TraceEvent::absent;
  Nanos time = whole.value * microsecond;
  if (at != end && *at == '.') {
    ++at;
    for (Nanos unit = 100; at != end && grammar::is_digit(*at); unit /= 10) time += unit * (*at++ - '0');
  }
  return at == end ? time : nanos_with_exponent(text);
}

[[gnu::flatten]] std::int64_t count_in(std::string_view token) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits number;
  return take_digits(at, end, number) && at == end ? number.value : TraceEvent::absent;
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

  bool parse(std::string_view events, const EventHandler& handle) {
    copy_.clear();
    char* room = copy_.room_for(events.size() + 1 + block_padding);
    put(room + 1, events);
    return parse_in_place({room, events.size() + 1}, handle);
  }

  bool parse_in_place(std::span<char> events, const EventHandler& handle) {
    static_assert(block_padding > simdjson::SIMDJSON_PADDING);
    const char first = std::exchange(events.front(), '[');
    std::memset(events.data() + events.size(), ' ', block_padding);
    *(events.data() + events.size()) = ']';
    text_ = {events.data(), events.size() + 1};
    const bool is_whole = parse_array(handle);
    events.front() = first;
    return is_whole;
  }

 private:
  // A key as it stands in the padded text, from behind its opening quote.
  class PaddedKey {
   public:
    explicit PaddedKey(const char* text) : text_(text) {
      std::memcpy(&first_bytes_, text, sizeof first_bytes_);
    }

    // One comparison of words rules out nearly every other key.
    [[nodiscard, gnu::always_inline]] bool is(std::string_view name) const {
      std::uint64_t wanted = 0;
      const std::size_t size = std::min(name.size() + 1, sizeof wanted);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < size; ++i)
        wanted |= std::uint64_t{static_cast<unsigned char>(i < name.size() ? name[i] : '"')} << (8 * i);
      return (first_bytes_ ^ wanted) << (64 - (8 * size)) == 0 &&
             (name.size() < sizeof wanted || text() == name);
    }

    [[nodiscard]] std::string_view text() const { return {text_, std::strchr(text_, '"')}; }

   private:
    const char* text_;
    std::uint64_t first_bytes_ = 0;
  };

  // Where a scalar is written, with any white space after it. Most events are of a kind that nobody wants,
  // and say so last, so nothing is converted before an event's end.
  struct Token {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  struct Tokens {
    Token phase, name, category, pid, tid, start, duration, id;
  };

  struct ArgTokens {
    Token label, task_type, stack, data_type, count, correlation, peer;
  };

  static bool failed(simdjson::error_code code) { return code != simdjson::SUCCESS; }

  [[gnu::flatten]] bool parse_array(const EventHandler& handle) {
    // Growing in large steps spares allocations, as each block is a little longer or shorter.
    if (parser_.capacity() < text_.size() && failed(parser_.allocate(text_.size() + (text_.size() / 8))))
      throw std::bad_alloc();
    json::document document;
    json::array array;
    if (failed(parser_.iterate(text_.data(), text_.size(), text_.size() + simdjson::SIMDJSON_PADDING)
                   .get(document)) ||
        failed(document.get_array().get(array)))
      return false;
    for (auto item : array) {
      json::object object;
      if (failed(item.get_object().get(object)) || !read_event(object)) return false;
      if (!is_skipped()) hand_over(handle);
    }
    return failed(document.current_location().error());  // nothing follows the array
  }

  // Calls `read(key, value)` for each field until it fails.
  template <class Read>
  static bool for_each_field(json::object& object, Read read) {
    for (auto result : object) {
      json::field field;
      if (failed(std::move(result).get(field)) || !read(PaddedKey(field.key().raw()), field.value()))
        return false;
    }
    return true;
  }

  bool read_event(json::object& object) {
    tokens_ = {};
    args_ = {};
    other_args_.clear();
    return for_each_field(object, [this](PaddedKey key, json::value& value) {
      Token* token = token_for(key);
      return token == nullptr && key.is("args") ? read_args(value) : read_token(value, token);
    });
  }

  Token* token_for(PaddedKey key) {
    if (key.is("name")) return &tokens_.name;
    if (key.is("ph")) return &tokens_.phase;
    if (key.is("ts")) return &tokens_.start;
    if (key.is("pid")) return &tokens_.pid;
    if (key.is("tid")) return &tokens_.tid;
    if (key.is("dur")) return &tokens_.duration;
    if (key.is("cat")) return &tokens_.category;
    return key.is("id") ? &tokens_.id : nullptr;
  }

  Token* arg_token_for(PaddedKey key) {
    if (key.is("Call stack")) return &args_.stack;
    if (key.is("name") || key.is("labels")) return &args_.label;
    if (key.is("Task Type")) return &args_.task_type;
    if (key.is("correlation_id")) return &args_.correlation;
    if (key.is("dst rank")) return &args_.peer;
    if (key.is("data_type")) return &args_.data_type;
    if (key.is("count")) return &args_.count;
    return details_.arguments || details_.counters ? &other_args_.emplace_back(key, Token()).second : nullptr;
  }

  bool read_args(json::value& args) {
    if (!args.raw_json_token().starts_with('{')) return read_token(args, nullptr);
    json::object object;
    return !failed(args.get_object().get(object)) &&
           for_each_field(object, [this](PaddedKey key, json::value& value) {
             return read_token(value, arg_token_for(key));
           });
  }

  // The value is not consumed, so the parser passes over it later. It would pass over any depth, and unequal
  // brackets too, so those are checked here.
  bool read_token(json::value& value, Token* token) const {
    const std::string_view written = value.raw_json_token();
    const auto offset = static_cast<std::uint32_t>(written.data() - text_.data());
    if (text_[offset] == '{' || text_[offset] == '[') [[unlikely]]
      return scan_value(text_.substr(offset), 2).outcome == Scanned::Outcome::whole;
    if (token != nullptr) *token = {offset, static_cast<std::uint32_t>(written.size())};
    // The parser would pass over a token before a colon as a key. After the last token comes the padding.
    return *(written.data() + written.size()) != ':';
  }

  [[nodiscard]] std::string_view written(Token token) const {
    std::string_view text(text_.data() + token.offset, token.size);
    while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
    return text;
  }

  std::string_view decoded(Token token) {
    const std::string_view text = written(token);
    if (!text.starts_with('"')) return text.starts_with('n') ? std::string_view() : text;
    if (text.find('\\') == std::string_view::npos) return without_quotes(text);
    return unescaped_.emplace_back(unquoted(text));
  }

  [[nodiscard]] char phase() const {
    const std::string_view text = written(tokens_.phase);
    return text.size() == 3 && text.front() == '"' ? text[1] : '\0';
  }

  [[nodiscard]] bool is_skipped() const {
    if (phase() == 'C') return !details_.counters;
    return (phase() == 's' || phase() == 'f') && written(tokens_.category) != R"("HostToDevice")";
  }

  [[gnu::noinline]] void hand_over(const EventHandler& handle) {
    if (!unescaped_.empty()) unescaped_.clear();
    const bool is_span = phase() == 'X';
    const auto count_of = [this](Token token) {
      return token.size == 0 ? TraceEvent::absent : count_in(written(token));
    };
    const TraceEvent event{.phase = phase(),
                           .name = decoded(tokens_.name),
                           .category = without_quotes(written(tokens_.category)),
                           .pid = id_in(written(tokens_.pid)),
                           .tid = tokens_.tid.size == 0 ? 0 : id_in(written(tokens_.tid)),
                           .start = nanos_in(written(tokens_.start)),
                           .duration = is_span ? nanos_in(written(tokens_.duration)) : TraceEvent::absent,
                           .flow = is_span ? 0 : static_cast<std::uint64_t>(id_in(written(tokens_.id))),
                           .label = decoded(args_.label),
                           .task_type = decoded(args_.task_type),
                           .quoted_stack = written(args_.stack),
                           .data_type = decoded(args_.data_type),
                           .count = count_of(args_.count),
                           .correlation = count_of(args_.correlation),
                           .peer = count_of(args_.peer)};
    arguments_.clear();
    for (const auto& [key, token] : other_args_) {
      if (!is_span || !is_serial(key.text())) arguments_.push_back({key.text(), decoded(token)});
    }
    handle(event, arguments_);
  }

  EventDetails details_;
  json::parser parser_;
  TextBuffer copy_;
  std::string_view text_;  // the array being parsed

  // Of the latest event:
  Tokens tokens_;
  ArgTokens args_;
  std::vector<std::pair<PaddedKey, Token>> other_args_;
  std::deque<std::string> unescaped_;
  EventArguments arguments_;
};

EventParser::EventParser(EventDetails details) : impl_(std::make_unique<Impl>(details)) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view events, const EventHandler& handle) {
  return impl_->parse(events, handle);
}

bool EventParser::parse_in_place(std::span<char> events, const EventHandler& handle) {
  return impl_->parse_in_place(events, handle);
}

std::string unquoted(std::string_view quoted) {
  const nlohmann::json value = nlohmann::json::parse(quoted, nullptr, false);
  return value.is_string() ? value.get<std::string>() : std::string();
}

}  // namespace ada::capture
