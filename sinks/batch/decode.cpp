#include <functional>

#include "core/model/limits.hpp"
#include "core/text/protobuf.hpp"
#include "core/text/text.hpp"
#include "sinks/batch/fields.hpp"
#include "sinks/batch/frames.hpp"
#include "sinks/batch/state.hpp"

namespace ada::batch {
namespace {

std::int64_t within(std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) refuse_corrupt("a number is out of range");
  return value;
}

// One field of a message. Asking for it as another type is a fault of the file.
class Field {
 public:
  explicit Field(const protobuf::Field& read) : number(read.number), read_(read) {}

  [[nodiscard]] std::int64_t count(std::int64_t least = 0, std::int64_t most = forever) const {
    return within(static_cast<std::int64_t>(as(Type::varint).value), least, most);
  }
  [[nodiscard]] std::uint64_t word() const { return as(Type::fixed64).value; }
  [[nodiscard]] std::string_view bytes() const { return as(Type::bytes).bytes; }

  int number;

 private:
  using Type = protobuf::WireType;

  [[nodiscard]] const protobuf::Field& as(Type type) const {
    if (type != read_.type) refuse_corrupt("a field has the wrong type");
    return read_;
  }

  protobuf::Field read_;
};

// Fields that `take` does not know are passed over, so a later release may add some.
void for_each_field(std::string_view message, const std::function<void(const Field&)>& take) {
  try {
    for (protobuf::Reader reader(message); const auto field = reader.next_field();) take(Field(*field));
  } catch (const protobuf::Malformed& error) {
    refuse_corrupt(error.what());
  }
}

class PackedNumbers {
 public:
  explicit PackedNumbers(std::string_view bytes) : reader_(bytes) {}

  [[nodiscard]] bool empty() const { return reader_.empty(); }
  std::int64_t next(std::int64_t least = 0, std::int64_t most = forever) {
    return within(static_cast<std::int64_t>(reader_.next_element()), least, most);
  }
  std::size_t next_index(std::size_t size) {
    return static_cast<std::size_t>(next(0, static_cast<std::int64_t>(size) - 1));
  }

 private:
  protobuf::Reader reader_;
};

Manifest::Entry decode_entry(std::string_view message) {
  Manifest::Entry entry;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::entry::id) entry.id = found.bytes();
    if (found.number == field::entry::name) entry.name = found.bytes();
    if (found.number == field::entry::shard) entry.shard = found.count();
  });
  return entry;
}

DumpFacts::Report decode_report(std::string_view message) {
  DumpFacts::Report report;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::report::name) report.name = found.bytes();
    if (found.number == field::report::size) report.size = found.count();
  });
  return report;
}

void decode_load(PackedNumbers numbers, Load& load) {
  for (const auto number : field::load_numbers) load.*number = numbers.next();
  for (Nanos& time : load.phases) time = numbers.next();
}

StoredDump::Op decode_op(PackedNumbers numbers, std::size_t names) {
  StoredDump::Op op{.owner = numbers.next_index(names), .event = numbers.next_index(names)};
  OpTable::Entry& entry = op.entry;
  entry.phase = static_cast<Phase>(numbers.next_index(phase_names.size()));
  entry.is_ranked = numbers.next(0, 1) == 1;
  for (const auto number : field::op_numbers) entry.*number = numbers.next();
  within(entry.count, 1, forever);
  within(entry.first, entry.min, std::min(entry.max, entry.total));
  for (std::size_t bucket = 0; !numbers.empty();) {
    bucket += numbers.next_index(Sketch::bucket_count - bucket);
    entry.sketch.add_to_bucket(static_cast<unsigned>(bucket),
                               static_cast<std::uint64_t>(numbers.next(1, entry.count)));
  }
  return op;
}

}  // namespace

void StoredDump::add_to(OpTable& table) const {
  OpTable::Key key;
  for (const Op& op : ops) {
    key.first = names[op.owner];
    key.second = names[op.event];
    table.add(key, op.entry);
  }
}

Manifest decode_manifest(std::string_view payload) {
  Manifest manifest;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::manifest::options) manifest.options = found.bytes();
    if (found.number == field::manifest::shards) manifest.shards = found.count(1);
    if (found.number == field::manifest::input) manifest.inputs.push_back(decode_entry(found.bytes()));
    if (found.number == field::manifest::failure) manifest.failures.emplace_back(found.bytes());
  });
  return manifest;
}

Head decode_head(std::string_view payload) {
  Head head;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::head::id) head.id = found.bytes();
    if (found.number == field::head::options) head.options = found.bytes();
    if (found.number == field::head::format) head.format = found.bytes();
    if (found.number == field::head::stamp) head.stamp = found.word();
    if (found.number == field::head::reason) head.reason = found.bytes();
    if (found.number == field::head::outcome)
      head.outcome = static_cast<Outcome>(found.count(0, static_cast<std::int64_t>(Outcome::failed)));
  });
  return head;
}

StoredDump decode_dump(std::string_view payload) {
  StoredDump dump;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::dump::rank) dump.rank = found.count(0, std::numeric_limits<int>::max());
    if (found.number == field::dump::is_about_device) dump.is_about_device = found.count(0, 1) == 1;
    if (found.number == field::dump::load) decode_load(PackedNumbers(found.bytes()), dump.load);
    if (found.number == field::dump::report) dump.reports.push_back(decode_report(found.bytes()));
    if (found.number == field::dump::op)
      dump.ops.push_back(decode_op(PackedNumbers(found.bytes()), dump.names.size()));
    if (found.number == field::dump::name) {
      limits::name_length.check(found.bytes().size());
      dump.names.push_back(valid_utf8(found.bytes()));
    }
  });
  return dump;
}

}  // namespace ada::batch
