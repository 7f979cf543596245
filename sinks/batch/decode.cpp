#include <algorithm>
#include <iterator>
#include <limits>
#include <span>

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
  [[nodiscard]] std::string text() const { return valid_utf8(bytes()); }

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
template <class Take>
void for_each_field(std::string_view message, const Take& take) {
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
    if (found.number == field::report::sample_hash) report.sample_hash = found.word();
  });
  return report;
}

// One that only a later release knows is `other`.
Phase phase_named(std::string_view name) {
  const auto* found = std::ranges::find(phase_names, name);
  return found == phase_names.end() ? Phase::other : static_cast<Phase>(found - phase_names.begin());
}

void decode_load(PackedNumbers numbers, std::span<const Phase> phases, Load& load) {
  for (const auto number : field::load_numbers) load.*number = numbers.next();
  for (const Phase phase : phases)
    load.phases[index_of(phase)] = saturating_add(load.phases[index_of(phase)], numbers.next());
}

void decode_op(PackedNumbers numbers, std::span<const Phase> phases, OpList& list) {
  OpList::Op& op = list.ops.emplace_back();
  op.owner = numbers.next_index(list.names.size());
  op.event = numbers.next_index(list.names.size());
  op.phase = phases[numbers.next_index(phases.size())];
  op.is_ranked = numbers.next(0, 1) == 1;
  for (const auto number : field::op_numbers) op.*number = numbers.next();
  within(op.count, 1, forever);
  within(op.first, op.min, std::min(op.max, op.total));
  for (std::size_t bucket = 0; !numbers.empty();) {
    constexpr std::uint64_t count_mask = (std::uint64_t{1} << 48) - 1;
    bucket += numbers.next_index(Sketch::bucket_count - bucket);
    list.buckets.push_back(
        {bucket & 0xFFFF, static_cast<std::uint64_t>(numbers.next(1, op.count)) & count_mask});
  }
  op.buckets_end = list.buckets.size();
}

RankStep decode_step(std::string_view message) {
  RankStep step;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::step::name) step.step = found.text();
    if (found.number == field::step::host) step.host = found.count();
    if (found.number != field::step::times) return;
    for (PackedNumbers numbers(found.bytes()); const auto time : field::step_times)
      step.*time = numbers.next();
  });
  return step;
}

NamedTimes::value_type decode_free_time(std::string_view message) {
  std::string name;
  Nanos time = 0;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::free_time::name) name = found.text();
    if (found.number == field::free_time::time) time = found.count();
  });
  return {name, time};
}

JobFacts::Group decode_group(std::string_view message) {
  JobFacts::Group group;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::group::id) group.id = found.text();
    if (found.number == field::group::role) group.role = found.text();
    if (found.number != field::group::members) return;
    for (PackedNumbers numbers(found.bytes()); !numbers.empty();) group.members.push_back(numbers.next());
  });
  return group;
}

JobFacts::Traffic decode_traffic(std::string_view message) {
  JobFacts::Traffic traffic;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::traffic::group) traffic.group = found.text();
    if (found.number == field::traffic::transport) traffic.transport = found.text();
    if (found.number != field::traffic::numbers) return;
    for (PackedNumbers numbers(found.bytes()); const auto number : field::traffic_numbers)
      traffic.*number = numbers.next();
  });
  return traffic;
}

RankWork decode_work(std::string_view message) {
  RankWork work;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::work::level) work.level = found.text();
    if (found.number == field::work::step) work.steps.push_back(decode_step(found.bytes()));
    if (found.number == field::work::free_time) work.free_time.insert(decode_free_time(found.bytes()));
    if (found.number == field::work::world_size) work.facts.world_size = found.count();
    if (found.number == field::work::group) work.facts.groups.push_back(decode_group(found.bytes()));
    if (found.number == field::work::traffic) work.facts.traffic.push_back(decode_traffic(found.bytes()));
  });
  return work;
}

CollectiveBatch::Series decode_series(std::string_view message) {
  CollectiveBatch::Series series;
  for_each_field(message, [&](const Field& found) {
    if (found.number == field::series::name) series.name = found.text();
    if (found.number == field::series::group) series.group = found.text();
    if (found.number == field::series::step) series.step = found.text();
  });
  return series;
}

}  // namespace

[[gnu::flatten]] OpList StoredDump::ops() const {
  OpList list;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::dump::op) decode_op(PackedNumbers(found.bytes()), phases, list);
    if (found.number == field::dump::name) {
      limits::name_length.check(found.bytes().size());
      list.names.push_back(found.bytes());
    }
  });
  return list;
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
    if (found.number == field::head::program) head.program = found.bytes();
    if (found.number == field::head::outcome)
      head.outcome = static_cast<Outcome>(found.count(0, static_cast<std::int64_t>(Outcome::failed)));
  });
  return head;
}

StoredDump decode_dump(std::string_view payload) {
  StoredDump dump;
  dump.payload = payload;
  const auto default_phases = [&] {
    if (dump.phases.empty())
      std::ranges::transform(field::phases_of_version_1, std::back_inserter(dump.phases), phase_named);
  };
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::dump::rank) dump.rank = found.count(0, std::numeric_limits<int>::max());
    if (found.number == field::dump::is_about_device) dump.is_about_device = found.count(0, 1) == 1;
    if (found.number == field::dump::phase) dump.phases.push_back(phase_named(found.bytes()));
    if (found.number == field::dump::report) dump.reports.push_back(decode_report(found.bytes()));
    if (found.number == field::dump::work) dump.work = decode_work(found.bytes());
    if (found.number == field::dump::load) {
      default_phases();
      decode_load(PackedNumbers(found.bytes()), dump.phases, dump.load);
    }
  });
  return dump;
}

CollectiveBatch decode_collectives(std::string_view payload) {
  CollectiveBatch batch;
  for_each_field(payload, [&](const Field& found) {
    if (found.number == field::collectives::series) batch.series.push_back(decode_series(found.bytes()));
    if (found.number != field::collectives::ops) return;
    for (PackedNumbers numbers(found.bytes()); !numbers.empty();) {
      batch.ops.push_back(
          {.series = numbers.next_index(batch.series.size()),
           .serial = numbers.next(),
           .duration = numbers.next(),
           .wait = numbers.next(),
           .waited_for = static_cast<std::int32_t>(numbers.next(0, std::int64_t{1} << 31) - 1)});
    }
  });
  return batch;
}

bool holds_collectives(std::string_view payload) {
  try {
    const std::optional<protobuf::Field> first = protobuf::Reader(payload).next_field();
    return first && first->number == field::collectives::series;
  } catch (const protobuf::Malformed& error) {
    refuse_corrupt(error.what());
  }
}

bool lacks_collectives(std::string_view format, const DumpFacts& dump) {
  return format == "kernels" && !dump.work && dump.load.phases[index_of(Phase::communication)] > 0;
}

}  // namespace ada::batch
