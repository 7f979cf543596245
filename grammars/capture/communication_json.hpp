#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time/time.hpp"

// The vendor's communication.json and communication_matrix.json. Both are
// {"step<N>": {"p2p" or "collective": {"<name>@<group>": {...}}}}. Faults throw a ContentError.
namespace ada::capture::communication {

struct Entry {
  std::string_view step;  // "13" of "step13"; empty in a capture without steps
  std::string_view name;
  std::string_view group;  // empty in old files
  std::string_view body;   // a JSON object
};

// Takes a file in pieces of any size, and holds one entry at a time.
class EntryScanner {
 public:
  explicit EntryScanner(std::function<void(const Entry&)> take) : take_(std::move(take)) {}

  void feed(std::string_view piece);
  // Throws if the file is cut short.
  void finish() const;

 private:
  void continue_string(char byte);
  void open(char bracket, std::uint64_t offset);
  void close(std::uint64_t offset);

  std::function<void(const Entry&)> take_;
  std::uint64_t offset_ = 0;  // of the piece
  int depth_ = 0;
  bool has_begun_ = false;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
  std::string key_;  // the latest string outside a body
  std::string step_;
  std::string body_;
};

struct OpTime {
  Nanos start = 0;
  Nanos duration = 0;
  std::optional<Nanos> transit;  // the longest time that any kind of link moved its data
};

// What one member of a group moved to another.
struct Transfer {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::string transport;
  std::int64_t bytes = 0;
  Nanos time = 0;
};

// Each gives nothing for a body that lacks a figure, or has an impossible one.
class BodyParser {
 public:
  BodyParser();
  BodyParser(const BodyParser&) = delete;
  BodyParser& operator=(const BodyParser&) = delete;
  ~BodyParser();

  // Of communication.json.
  std::optional<OpTime> op_time(std::string_view body);
  // Of the matrix.
  std::optional<std::vector<Transfer>> transfers(std::string_view body);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

// The vendor's figures are doubles of microseconds, milliseconds and megabytes. Nothing if it is out of
// range.
std::optional<std::int64_t> scaled(double figure, std::int64_t unit);

// A row that sums the others, such as "Total Op Info".
bool is_sum_of_ops(std::string_view name);
// The matrix has several rows for each type of op, of which "allreduce-total" covers all its calls.
bool is_total_of_type(std::string_view name);
std::string_view step_number(std::string_view key);

// The id that these files give to the group of this name, such as "group_name_5".
std::string group_id(std::string_view name);

}  // namespace ada::capture::communication
