#include "grammars/chrome_trace/parser.hpp"

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <deque>
#include <utility>

#include "core/text/hash.hpp"
#include "core/text/text_buffer.hpp"
#include "grammars/chrome_trace/framing.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::chrome_trace {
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
  return fits ? std::llround(micros * microsecond) : absent;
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
  if (!take_digits(at, end, whole) || whole.value >= forever / 2 / microsecond) return absent;
  Nanos time = whole.value * microsecond;
  if (at != end && *at == '.') {
    ++at;
    if (end - at == 3 && grammar::is_digit(at[0]) && grammar::is_digit(at[1]) && grammar::is_digit(at[2]))
      return time + (100 * (at[0] - '0')) + (10 * (at[1] - '0')) + (at[2] - '0');
    for (Nanos unit = 100; at != end && grammar::is_digit(*at); unit /= 10) time += unit * (*at++ - '0');
  }
  return at == end ? time : nanos_with_exponent(text);
}

[[gnu::flatten]] std::int64_t count_in(std::string_view token) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits number;
  if (!take_digits(at, end, number)) return absent;
  // A program that has passed the file through floating point writes 11 as 11.0.
  const auto is_zero = [](char digit) { return digit == '0'; };
  return at == end || (*at == '.' && std::all_of(at + 1, end, is_zero)) ? number.value : absent;
}

// An id may be any text. A number stands for itself, which keeps ids nearly in order.
std::int64_t id_in(std::string_view token) {
  const std::int64_t number = count_in(token);
  return number != absent ? number : static_cast<std::int64_t>(hash_of(without_quotes(token)) >> 1);
}

// JSON may escape one half of a surrogate pair, as Python does for a path that is not UTF-8.
std::string without_lone_surrogates(std::string_view quoted) {
  using grammar::x3::char_;
  const auto half = [](const auto& digits) {
    return "\\u" >> char_("dD") >> char_(digits) >> char_ >> char_;
  };
  constexpr std::size_t escape = 6;
  std::string text(quoted);
  for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos; at += 2) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (grammar::parse_prefix(rest, half("89abAB") >> half("c-fC-F"))) {
      at += escape;
    } else if (grammar::parse_prefix(rest, half("89a-fA-F"))) {
      text.replace(at, escape, "\\uFFFD");
    }
  }
  return text;
}

}  // namespace

class EventParser::Impl {
 public:
  explicit Impl(const Selection& selection) : selection_(selection) {
    for (std::size_t place = 0; place < selection.args.size(); ++place) {
      const std::string_view name = selection.args[place];
      candidates_[slot_of(name.data())] |= std::uint32_t{1} << place;
    }
  }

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
    args_.block = text_.data();
    const bool is_whole = parse_array(handle);
    events.front() = first;
    return is_whole;
  }

 private:
  static constexpr std::size_t slots = 256;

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

    // The same for a name that is not known when compiling.
    [[nodiscard]] bool equals(std::string_view name) const {
      return text_[name.size()] == '"' && std::equal(name.begin(), name.end(), text_, std::equal_to<>());
    }

    [[nodiscard]] const char* data() const { return text_; }
    [[nodiscard]] std::string_view text() const { return {text_, std::strchr(text_, '"')}; }

   private:
    const char* text_;
    std::uint64_t first_bytes_ = 0;
  };

  // Most events are of a kind that nobody wants, and say so last, so nothing is converted before an event's
  // end.
  struct Tokens {
    Token phase, name, category, pid, tid, start, duration, id, label;
  };

  // A selected arg has a name of three characters or more. Any other key is followed by enough padding.
  static std::size_t slot_of(const char* key) {
    const auto byte = [key](std::size_t i) { return std::size_t{static_cast<unsigned char>(key[i])}; };
    return ((byte(0) * 31) + (byte(1) * 7) + byte(2)) % slots;
  }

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
    args_.present = 0;
    all_args_.clear();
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
    for (std::uint32_t left = candidates_[slot_of(key.data())]; left != 0; left &= left - 1) {
      const auto place = static_cast<std::size_t>(std::countr_zero(left));
      if (!key.equals(selection_.args[place])) continue;
      args_.present |= std::uint32_t{1} << place;
      return &args_.tokens[place];
    }
    return key.is("name") || key.is("labels") ? &tokens_.label : nullptr;
  }

  bool read_args(json::value& args) {
    if (!args.raw_json_token().starts_with('{')) return read_token(args, nullptr);
    json::object object;
    return !failed(args.get_object().get(object)) &&
           for_each_field(object, [this](PaddedKey key, json::value& value) {
             Token* token = arg_token_for(key);
             if (!selection_.all_args && !selection_.counters) return read_token(value, token);
             Token& any = all_args_.emplace_back(key, Token()).second;
             if (!read_token(value, &any)) return false;
             if (token != nullptr) *token = any;
             return true;
           });
  }

  // The value is not consumed, so the parser passes over it later. It would pass over any depth, and unequal
  // brackets too, so those are checked here.
  bool read_token(json::value& value, Token* token) const {
    const std::string_view written = value.raw_json_token();
    const auto offset = static_cast<std::uint32_t>(written.data() - text_.data());
    if (text_[offset] == '{' || text_[offset] == '[') [[unlikely]] {
      const Scanned whole = scan_value(text_.substr(offset), 2);
      if (token != nullptr) *token = {offset, static_cast<std::uint32_t>(whole.length)};
      return whole.outcome == Scanned::Outcome::whole;
    }
    if (token != nullptr) *token = {offset, static_cast<std::uint32_t>(written.size())};
    // The parser would pass over a token before a colon as a key. After the last token comes the padding.
    return *(written.data() + written.size()) != ':';
  }

  [[nodiscard]] std::string_view written(Token token) const { return token.in(text_.data()); }

  std::string_view decoded(Token token) {
    const std::string_view text = written(token);
    if (!text.starts_with('"')) return text.starts_with('n') ? std::string_view() : text;
    if (text.find('\\') == std::string_view::npos) return without_quotes(text);
    return unescaped_.emplace_back(text_of(text));
  }

  [[nodiscard]] char phase() const {
    const std::string_view text = written(tokens_.phase);
    return text.size() == 3 && text.front() == '"' ? text[1] : '\0';
  }

  [[nodiscard]] bool is_skipped() const {
    if (phase() == 'C') return !selection_.counters;
    return (phase() == 's' || phase() == 'f') &&
           std::ranges::count(selection_.flows, without_quotes(written(tokens_.category))) == 0;
  }

  [[gnu::noinline]] void hand_over(const EventHandler& handle) {
    if (!unescaped_.empty()) unescaped_.clear();
    const bool is_span = phase() == 'X';
    arguments_.clear();
    for (const auto& [key, token] : all_args_) arguments_.push_back({key.text(), written(token)});
    handle({.phase = phase(),
            .name = decoded(tokens_.name),
            .category = without_quotes(written(tokens_.category)),
            .pid = id_in(written(tokens_.pid)),
            .tid = tokens_.tid.size == 0 ? 0 : id_in(written(tokens_.tid)),
            .start = nanos_in(written(tokens_.start)),
            .duration = is_span ? nanos_in(written(tokens_.duration)) : absent,
            .flow = is_span ? 0 : static_cast<std::uint64_t>(id_in(written(tokens_.id))),
            .label = decoded(tokens_.label),
            .args = args_,
            .all_args = arguments_});
  }

  Selection selection_;
  std::array<std::uint32_t, slots>
      candidates_{};  // by slot_of(): a bit for each selected arg that a key may be
  json::parser parser_;
  TextBuffer copy_;
  std::string_view text_;  // the array being parsed

  // Of the latest event:
  Tokens tokens_;
  Args args_;
  std::vector<std::pair<PaddedKey, Token>> all_args_;
  std::deque<std::string> unescaped_;
  std::vector<Argument> arguments_;
};

EventParser::EventParser(const Selection& selection) : impl_(std::make_unique<Impl>(selection)) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view events, const EventHandler& handle) {
  return impl_->parse(events, handle);
}

bool EventParser::parse_in_place(std::span<char> events, const EventHandler& handle) {
  return impl_->parse_in_place(events, handle);
}

std::int64_t Args::count_of(Token token) const { return count_in(token.in(block)); }

std::string text_of(std::string_view written) {
  if (!written.starts_with('"')) return std::string(written == "null" ? "" : written);
  if (written.find('\\') == std::string_view::npos) return std::string(without_quotes(written));
  const nlohmann::json value = nlohmann::json::parse(without_lone_surrogates(written), nullptr, false);
  return value.is_string() ? value.get<std::string>() : std::string();
}

}  // namespace ada::chrome_trace
