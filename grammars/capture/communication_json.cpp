#include "grammars/capture/communication_json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "grammars/common/quantities.hpp"

namespace ada::capture::communication {
namespace {

constexpr int body_depth = 4;
constexpr Limit body_length{std::size_t{8} << 20, "bytes in one op's entry"};

std::optional<std::int64_t> figure_at(simdjson::dom::element object, std::string_view key,
                                      std::int64_t unit) {
  double figure = 0;
  if (object[key].get(figure) != simdjson::SUCCESS) return std::nullopt;
  return scaled(figure, unit);
}

}  // namespace

void EntryScanner::feed(std::string_view piece) {
  std::size_t body_start = 0;
  for (std::size_t i = 0; i < piece.size(); ++i) {
    const char byte = piece[i];
    if (is_in_string_) {
      continue_string(byte);
    } else if (byte == '"') {
      is_in_string_ = true;
      if (depth_ < body_depth) key_.clear();
    } else if (byte == '{' || byte == '[') {
      open(byte, offset_ + i);
      if (depth_ == body_depth) body_start = i;
    } else if (byte == '}' || byte == ']') {
      if (depth_ == body_depth) body_.append(piece.substr(body_start, i + 1 - body_start));
      close(offset_ + i);
    }
  }
  if (depth_ >= body_depth) body_length.check(body_.append(piece.substr(body_start)).size());
  offset_ += piece.size();
}

void EntryScanner::continue_string(char byte) {
  is_in_string_ = is_escaped_ || byte != '"';
  is_escaped_ = !is_escaped_ && byte == '\\';
  if (is_in_string_ && depth_ < body_depth) limits::name_length.check((key_ += byte).size());
}

void EntryScanner::open(char bracket, std::uint64_t offset) {
  if (bracket == '[' && depth_ < body_depth)
    throw ContentError(fmt::format("byte {}: a list stands where an object should", offset));
  has_begun_ = true;
  limits::json_depth.check(static_cast<std::size_t>(++depth_));
  if (depth_ == 2) step_ = step_number(key_);
}

void EntryScanner::close(std::uint64_t offset) {
  if (depth_ == 0) throw ContentError(fmt::format("byte {}: nothing is open to be closed", offset));
  if (depth_-- != body_depth) return;
  const std::string_view key = key_;
  const std::size_t at = key.find('@');
  take_({step_, key.substr(0, at), at == std::string_view::npos ? "" : key.substr(at + 1), body_});
  body_.clear();
}

void EntryScanner::finish() const {
  if (!has_begun_) throw ContentError("it holds no JSON object");
  if (depth_ > 0) throw ContentError(fmt::format("it is cut short after {} bytes", offset_));
}

struct BodyParser::Parser {
  simdjson::dom::parser json;
};

BodyParser::BodyParser() : parser_(std::make_unique<Parser>()) {}
BodyParser::~BodyParser() = default;

std::optional<OpTime> BodyParser::op_time(std::string_view body) {
  simdjson::dom::element op;
  simdjson::dom::element times;
  if (parser_->json.parse(body.data(), body.size()).get(op) != simdjson::SUCCESS ||
      op["Communication Time Info"].get(times) != simdjson::SUCCESS)
    return std::nullopt;
  const std::optional<Nanos> duration = figure_at(times, "Elapse Time(ms)", millisecond);
  if (!duration) return std::nullopt;
  OpTime time{figure_at(times, "Start Timestamp(us)", microsecond).value_or(0), *duration};
  // The transit time among the op's own times can be 0 although data moved.
  if (simdjson::dom::object links; op["Communication Bandwidth Info"].get(links) == simdjson::SUCCESS) {
    for (const simdjson::dom::key_value_pair link : links)
      time.transit = std::max(time.transit, figure_at(link.value, "Transit Time(ms)", millisecond));
  }
  return time;
}

std::optional<std::vector<Transfer>> BodyParser::transfers(std::string_view body) {
  simdjson::dom::object links;
  if (parser_->json.parse(body.data(), body.size()).get(links) != simdjson::SUCCESS) return std::nullopt;
  std::vector<Transfer> transfers;
  for (const simdjson::dom::key_value_pair link : links) {
    const std::size_t dash = link.key.find('-');
    const auto from = parse_count(link.key.substr(0, dash));
    const auto to = dash == std::string_view::npos ? std::nullopt : parse_count(link.key.substr(dash + 1));
    const auto bytes = figure_at(link.value, "Transit Size(MB)", 1'000'000);
    const auto time = figure_at(link.value, "Transit Time(ms)", millisecond);
    std::string_view transport;
    if (!from || !to || !bytes || !time || link.value["Transport Type"].get(transport) != simdjson::SUCCESS)
      return std::nullopt;
    transfers.push_back({*from, *to, std::string(transport), *bytes, *time});
  }
  return transfers;
}

std::optional<std::int64_t> scaled(double figure, std::int64_t unit) {
  constexpr double most = 4e18;  // so that a start and a duration can be added
  if (std::isnan(figure) || figure < 0 || figure * static_cast<double>(unit) >= most) return std::nullopt;
  // In two parts, as a double cannot hold the nanoseconds since the epoch.
  const double whole = std::floor(figure);
  return (static_cast<std::int64_t>(whole) * unit) +
         std::llround((figure - whole) * static_cast<double>(unit));
}

bool is_sum_of_ops(std::string_view name) { return name.starts_with("Total"); }

bool is_total_of_type(std::string_view name) { return name.ends_with("-total"); }

std::string_view step_number(std::string_view key) { return key.starts_with("step") ? key.substr(4) : key; }

// Two polynomial hashes side by side, as CANN's profiler makes them.
std::string group_id(std::string_view name) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  for (const char letter : name) {
    high = (high * 29) + static_cast<unsigned char>(letter);
    low = (low * 131) + static_cast<unsigned char>(letter);
  }
  return std::to_string((std::uint64_t{high} << 32) | low);
}

}  // namespace ada::capture::communication
