#include "grammars/chrome_trace/parser.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <utility>

#include "core/text/hash.hpp"
#include "grammars/chrome_trace/fields.hpp"
#include "grammars/chrome_trace/framing.hpp"
#include "grammars/chrome_trace/layouts.hpp"
#include "grammars/chrome_trace/lookalikes.hpp"
#include "grammars/common/digits.hpp"
#include "grammars/common/parsing.hpp"

namespace ada::chrome_trace {
namespace {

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

// No digit follows a token, so even a short one is read as a whole word if the text goes on.
bool take_digits(const char*& at, const char* text_end, grammar::Digits& digits) {
  return grammar::x3::parse(at, text_end, grammar::digits, digits);
}

// From decimal microseconds, exactly: further decimals are cut off.
[[gnu::flatten]] Nanos nanos_in(std::string_view token, const char* text_end) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits whole;
  if (text.empty() || !take_digits(at, text_end, whole) || whole.value >= forever / 2 / microsecond)
    return absent;
  Nanos time = whole.value * microsecond;
  if (at != end && *at == '.') {
    ++at;
    if (end - at == 3 && grammar::is_digit(at[0]) && grammar::is_digit(at[1]) && grammar::is_digit(at[2]))
      return time + (100 * (at[0] - '0')) + (10 * (at[1] - '0')) + (at[2] - '0');
    for (Nanos unit = 100; at != end && grammar::is_digit(*at); unit /= 10) time += unit * (*at++ - '0');
  }
  return at == end ? time : nanos_with_exponent(text);
}

[[gnu::flatten]] std::int64_t count_in(std::string_view token, const char* text_end) {
  const std::string_view text = without_quotes(token);
  const char* at = text.data();
  const char* end = at + text.size();
  grammar::Digits number;
  if (text.empty() || !take_digits(at, text_end, number)) return absent;
  // A program that has passed the file through floating point writes 11 as 11.0.
  const auto is_zero = [](char digit) { return digit == '0'; };
  return at == end || (*at == '.' && std::all_of(at + 1, end, is_zero)) ? number.value : absent;
}

[[gnu::noinline]] std::int64_t id_of_text(std::string_view text) {
  // CANN's ids of flows are numbers of 20 digits and more, of which mostly the last ones rise.
  constexpr std::size_t rising_digits = 17;
  std::int64_t rising = 0;
  if (const std::size_t front = text.size() - rising_digits; text.size() > rising_digits) {
    const std::string_view tail = text.substr(front);
    rising = count_in(tail, tail.data() + tail.size());
    text = text.substr(0, rising == absent ? text.size() : front);
  }
  const std::uint64_t id =
      (hash_of(text) >> 1) + static_cast<std::uint64_t>(std::max<std::int64_t>(rising, 0));
  return static_cast<std::int64_t>(id << 1 >> 1);
}

// An id may be any text. A number stands for itself, which keeps ids nearly in order for sorting.
std::int64_t id_in(std::string_view token, const char* text_end) {
  const std::int64_t number = count_in(token, text_end);
  return number != absent ? number : id_of_text(without_quotes(token));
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
  explicit Impl(const Selection& selection) : selection_(selection) {}

  bool parse(std::string_view events, const EventHandler& handle) {
    text_end_ = events.data() + events.size();
    // Sampled counters can be half of a trace's events. They come in long runs, and few readers want them.
    Lookalikes skipped_counters;
    bool skipped_a_counter = false;
    for (events = without_space(events);; events = without_space(events.substr(1))) {
      if (const std::size_t length = skipped_a_counter ? skipped_counters.length_in(events) : 0) {
        events.remove_prefix(length);
      } else {
        const char* first = events.data();
        const Fields* fields = take_event(events);
        if (fields == nullptr) return false;
        skipped_a_counter = !selection_.counters && phase_of(*fields) == 'C';
        if (skipped_a_counter) {
          skipped_counters.remember({first, events.data()});
        } else if (!is_unwanted_flow(*fields)) {
          hand_over(*fields, handle);
        }
      }
      events = without_space(events);
      if (!events.starts_with(',')) return events.empty();
    }
  }

 private:
  // Null if no event is at the front.
  const Fields* take_event(std::string_view& text) {
    const auto match = layouts_.match(text, std::span(values_).subspan<1, Layouts::most_values>());
    if (!match) return take_unknown_event(text);
    text.remove_prefix(match->length);
    return &fields_of_layouts_[match->layout];
  }

  [[gnu::noinline]] const Fields* take_unknown_event(std::string_view& text) {
    const std::string_view event = text.substr(0, text.starts_with('{') ? scan_value(text).length : 0);
    text.remove_prefix(event.size());
    unknown_fields_ = read_fields(event, selection_, values_);
    if (layouts_.is_full()) {
      layouts_ = {};
      fields_of_layouts_.clear();
    }
    if (unknown_fields_ && layouts_.learn(event, std::span(values_).subspan(1)) == fields_of_layouts_.size())
      fields_of_layouts_.push_back(*unknown_fields_);
    values_.resize(std::max(values_.size(), 1 + Layouts::most_values));
    return unknown_fields_ ? &*unknown_fields_ : nullptr;
  }

  std::string_view decoded(std::string_view value) {
    if (!value.starts_with('"')) return value.starts_with('n') ? std::string_view() : value;
    if (value.find('\\') == std::string_view::npos) return without_quotes(value);
    return unescaped_.emplace_back(text_of(value));
  }

  [[nodiscard]] char phase_of(const Fields& fields) const {
    const std::string_view text = values_[fields.phase];
    return text.size() == 3 && text.front() == '"' ? text[1] : '\0';
  }

  [[nodiscard]] bool is_unwanted_flow(const Fields& fields) const {
    const char phase = phase_of(fields);
    return (phase == 's' || phase == 'f') &&
           std::ranges::count(selection_.flows, without_quotes(values_[fields.category])) == 0;
  }

  void hand_over(const Fields& fields, const EventHandler& handle) {
    if (!unescaped_.empty()) unescaped_.clear();
    const bool is_span = phase_of(fields) == 'X';
    arguments_.clear();
    for (const auto& [key, value] : fields.all_args) arguments_.push_back({key, values_[value]});
    handle({.phase = phase_of(fields),
            .name = decoded(values_[fields.name]),
            .category = without_quotes(values_[fields.category]),
            .pid = id_in(values_[fields.pid], text_end_),
            .tid = fields.tid == 0 ? 0 : id_in(values_[fields.tid], text_end_),
            .start = nanos_in(values_[fields.start], text_end_),
            .duration = is_span ? nanos_in(values_[fields.duration], text_end_) : absent,
            .flow = is_span ? 0 : static_cast<std::uint64_t>(id_in(values_[fields.id], text_end_)),
            .label = decoded(values_[fields.label]),
            .args = {values_.data(), fields.selected_args.data(), text_end_},
            .all_args = arguments_});
  }

  Selection selection_;
  Layouts layouts_;
  std::vector<Fields> fields_of_layouts_;
  const char* text_end_ = nullptr;

  // Of the latest event:
  std::vector<std::string_view> values_ = std::vector<std::string_view>(1 + Layouts::most_values);
  std::optional<Fields> unknown_fields_;
  std::deque<std::string> unescaped_;
  std::vector<Argument> arguments_;
};

EventParser::EventParser(const Selection& selection) : impl_(std::make_unique<Impl>(selection)) {}
EventParser::~EventParser() = default;

bool EventParser::parse(std::string_view events, const EventHandler& handle) {
  return impl_->parse(events, handle);
}

std::int64_t Args::count_of(std::string_view value) const { return count_in(value, text_end); }

std::string text_of(std::string_view written) {
  if (!written.starts_with('"')) return std::string(written == "null" ? "" : written);
  if (written.find('\\') == std::string_view::npos) return std::string(without_quotes(written));
  const nlohmann::json value = nlohmann::json::parse(without_lone_surrogates(written), nullptr, false);
  return value.is_string() ? value.get<std::string>() : std::string();
}

}  // namespace ada::chrome_trace
