#include "grammars/chrome_trace/fields.hpp"

#include <simdjson.h>

#include <algorithm>
#include <new>

#include "grammars/chrome_trace/framing.hpp"

namespace ada::chrome_trace {
namespace {

namespace json = simdjson::ondemand;

bool failed(simdjson::error_code code) {
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  return code != simdjson::SUCCESS;
}

class FieldReader {
 public:
  FieldReader(std::string_view event, const Selection& selection, std::vector<std::string_view>& values)
      : event_(event), padded_(event), selection_(selection), values_(values) {
    padded_.append(simdjson::SIMDJSON_PADDING, ' ');
  }

  std::optional<Fields> read() && {
    json::parser parser;
    json::document document;
    json::object object;
    const bool is_valid =
        !failed(parser.iterate(padded_.data(), event_.size(), padded_.size()).get(document)) &&
        !failed(document.get_object().get(object)) && read(object, false) &&
        failed(document.current_location().error());  // nothing follows
    return is_valid ? std::optional(std::move(fields_)) : std::nullopt;
  }

 private:
  bool read(json::object& object, bool are_args) {
    for (auto result : object) {
      json::field field;
      if (failed(std::move(result).get(field))) return false;
      std::string_view key = in_event(field.key().raw());
      key = key.substr(0, key.find('"'));
      const std::string_view token = field.value().raw_json_token();
      if (json::object args; !are_args && key == "args" && token.starts_with('{')) {
        if (failed(field.value().get_object().get(args)) || !read(args, true)) return false;
      } else if (!add_value(token)) {
        return false;
      } else if (const auto value = static_cast<std::uint32_t>(values_.size() - 1); are_args) {
        name_arg(key, value);
      } else {
        name_field(key, value);
      }
    }
    return true;
  }

  // The value is not consumed, so the parser passes over it later. It would pass over any depth, a missing
  // value, unequal brackets and a further key too, so those are checked here.
  bool add_value(std::string_view token) {
    const std::string_view rest = in_event(token.data());
    if (rest.starts_with('{') || rest.starts_with('[')) {
      const Scanned whole = scan_value(rest, 2);
      values_.push_back(rest.substr(0, whole.length));
      return whole.outcome == Scanned::Outcome::whole;
    }
    values_.push_back(rest.substr(0, token.find_last_not_of(" \n\r\t") + 1));
    return token.size() < rest.size() && rest[token.size()] != ':' &&
           rest.substr(0, 1).find_first_of(",:]}") != 0;
  }

  void name_field(std::string_view key, std::uint32_t value) {
    if (key == "ph") fields_.phase = value;
    if (key == "name") fields_.name = value;
    if (key == "cat") fields_.category = value;
    if (key == "pid") fields_.pid = value;
    if (key == "tid") fields_.tid = value;
    if (key == "ts") fields_.start = value;
    if (key == "dur") fields_.duration = value;
    if (key == "id") fields_.id = value;
  }

  void name_arg(std::string_view key, std::uint32_t value) {
    if (const auto place = std::ranges::find(selection_.args, key); place != selection_.args.end()) {
      fields_.selected_args[static_cast<std::size_t>(place - selection_.args.begin())] = value;
    } else if (key == "name" || key == "labels") {
      fields_.label = value;
    }
    if (selection_.all_args || selection_.counters) fields_.all_args.emplace_back(key, value);
  }

  // From that place of the padded copy on.
  [[nodiscard]] std::string_view in_event(const char* at) const {
    return event_.substr(std::min(event_.size(), static_cast<std::size_t>(at - padded_.data())));
  }

  std::string_view event_;
  std::string padded_;
  const Selection& selection_;
  std::vector<std::string_view>& values_;
  Fields fields_;
};

}  // namespace

std::optional<Fields> read_fields(std::string_view event, const Selection& selection,
                                  std::vector<std::string_view>& values) {
  values.resize(1);
  return event.empty() ? std::nullopt : FieldReader(event, selection, values).read();
}

}  // namespace ada::chrome_trace
